#include "model/vm/realm.hpp"

#include <utility>

#include "model/text.hpp"

namespace loopcheck {

Realm::Realm(const Executable& program, HostSet host, const RunOptions& options, Run& result)
    : executable(program),
      host_bit(host),
      budget(options.limits),
      heap(budget),
      symbols(SymbolTable::extending(program.program->symbols)),
      machine(*this),
      recorder(*this, result.trace, options),
      promises(*this),
      run_(result),
      strings_(symbols.size()) {}

WorkId Realm::add_work(const Work& work) {
  budget.spend_memory(sizeof(Work) + 2 * kSchedulerBytesPerItem);
  return recorder.add_work(work);
}

void Realm::begin(WorkId work) {
  budget.begin(recorder.work(work).source);
  recorder.begin(work);
  running_ = work;
  paused_ = false;
}

void Realm::end() {
  if (!std::exchange(paused_, true)) recorder.record(EventKind::End, running_);
}

Error* Realm::engine_error(Symbol constructor, const std::string& message) {
  note_mistake();
  return new_error(constructor, engine_message(message));
}

void Realm::raise(Symbol constructor, const std::string& message) {
  // A C++ throw takes about as long as this many instructions.
  constexpr std::size_t kStepsPerRaise = 1000;
  budget.spend_steps(kStepsPerRaise);
  throw Thrown{engine_error(constructor, message)};
}

void Realm::refuse(const std::string& what, const std::string& advice) const {
  Position position = machine.position();
  if (position.line == 0) position = {run_.trace.works[running_].line, 1};
  loopcheck::refuse(position, what, advice);
}

Object& Realm::make_intrinsic(const Blueprint& blueprint) {
  Object* const parent = blueprint.parent == nullptr ? nullptr : &intrinsic(blueprint.parent);
  Object* object = nullptr;
  if (blueprint.code) {
    auto* function = heap.make<Native>(parent, blueprint.code->function);
    function->member = &*blueprint.code;
    function->length = blueprint.code->length;
    function->is_constructor = blueprint.code->intrinsic != nullptr;
    object = function;
  } else {
    object = heap.make<Object>(parent);
  }
  object->blueprint = &blueprint;
  if (blueprint.number >= intrinsics_.size()) intrinsics_.resize(blueprint.number + 64);
  return *(intrinsics_[blueprint.number] = object);
}

String* Realm::string(Symbol symbol) {
  if (index_of(symbol) >= strings_.size()) return heap.string(symbols.text(symbol));
  String*& cached = strings_[index_of(symbol)];
  if (cached == nullptr) {
    // The program's own symbols outlive the run, so their text needs no copy.
    const std::u16string_view text = symbols.text(symbol);
    cached = heap.make<String>(text.data(), text.size());
  }
  return cached;
}

String* Realm::string(std::string_view utf8) { return heap.string(to_utf16(utf8)); }

String* Realm::engine_message(const std::string& message) {
  recorder.note_engine_message(message);
  return string(message);
}

Symbol Realm::intern(String* string) {
  const std::size_t count = symbols.size();
  const Symbol symbol = symbols.intern(heap.text(string));
  budget.spend_steps(string->length / 8);
  if (symbols.size() > count) budget.spend_memory(32 + 2 * string->length);
  return symbol;
}

Symbol Realm::new_symbol(std::u16string_view description, SymbolKind kind) {
  budget.spend_memory(32 + 2 * description.size());
  return symbols.add(std::u16string(description), kind);
}

std::string Realm::utf8(Symbol symbol) const { return to_utf8(symbols.text(symbol)); }

std::uint32_t Realm::line_of(Value callback) const {
  const Closure* closure = as<Closure>(callback);
  if (closure == nullptr || closure->unit != &executable) return 0;
  return (*executable.program)[closure->code->node].position.line;
}

Array* Realm::new_array(std::span<const Value> items) {
  auto* array = heap.make<Array>(heap, &intrinsic(array_prototype));
  array->resize(items.size());
  std::ranges::copy(items, array->items().begin());
  return array;
}

Error* Realm::new_error(Symbol constructor, Value message) {
  auto* error = heap.make<Error>(&intrinsic(error_prototype_of(constructor)));
  error->define(heap, "message"_name, message, kHidden);
  return error;
}

Native* Realm::new_native(NativeFunction function, Value value, std::uint32_t id) {
  if (function_prototype_ == nullptr) function_prototype_ = &intrinsic(function_prototype);
  auto* native = heap.make<Native>(function_prototype_, function);
  native->blueprint = &native_members_;
  native->value = value;
  native->id = id;
  return native;
}

Closure* Realm::new_closure(const Executable& unit, const FunctionCode& function, Cell** captures) {
  if (function_prototype_ == nullptr) function_prototype_ = &intrinsic(function_prototype);
  Object* parent = function_prototype_;
  if (function.is_generator) {
    parent = &intrinsic(function.is_async ? async_generator_function_prototype
                                          : generator_function_prototype);
  } else if (function.is_async) {
    parent = &intrinsic(async_function_prototype);
  }
  auto* closure = heap.make<Closure>(parent, unit, function, captures);
  closure->blueprint = &closure_members_;
  return closure;
}

}  // namespace loopcheck
