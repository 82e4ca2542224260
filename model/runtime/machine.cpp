#include "model/runtime/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

/// The values of all frames. It never moves, so built-ins can hold spans of their arguments, and
/// only the pages that a run touches take up memory.
std::span<Value> stack_of_this_thread() {
  constexpr std::size_t kSize = std::size_t{1} << 21;
  const auto release = [](Value* values) { std::allocator<Value>().deallocate(values, kSize); };
  thread_local const std::unique_ptr<Value, decltype(release)> stack(
      std::allocator<Value>().allocate(kSize), release);
  return {stack.get(), kSize};
}

Value& contents(Value& slot) { return slot.is(Value::Type::Cell) ? slot.cell()->value : slot; }

/// How V8 names a callee in its messages.
std::string callee_text(const Program& program, NodeId id) {
  switch (program[id].kind) {
    case Kind::Identifier: return to_utf8(program.text(id));
    case Kind::Member:
      return callee_text(program, program.child(id, 0)) + "." + to_utf8(program.text(id));
    case Kind::Call: return callee_text(program, program.child(id, 0)) + "(...)";
    default: return "(intermediate value)";
  }
}

}  // namespace

Machine::Machine(Runtime& runtime)
    : runtime_(runtime),
      program_(*runtime.executable.program),
      code_(runtime.executable.code.data()),
      stack_(stack_of_this_thread()),
      top_(stack_.data()) {}

Position Machine::position() const {
  return next_ == nullptr ? Position{} : program_[next_[-1].node].position;
}

std::uint64_t Machine::call_site() const {
  constexpr std::size_t kNearest = 8;
  const auto address = [&](const Instruction* at) {
    return at == nullptr ? 0 : static_cast<std::uint64_t>(at - code_);
  };
  std::uint64_t site = address(next_);
  for (const Frame& frame : std::span(frames_).last(std::min(kNearest, frames_.size()))) {
    site = site * 0x100000001B3 + address(frame.caller_next);
  }
  return site;
}

void Machine::require_room(std::size_t values) const {
  if (values > stack_.size() - static_cast<std::size_t>(top_ - stack_.data())) {
    throw OverBudget{Resource::CallDepth};
  }
}

template <class Start>
Completion Machine::run(Start start) {
  if (++native_depth_ > kMaxNativeDepth) throw OverBudget{Resource::NativeDepth};
  const std::size_t floor = frames_.size();
  Value* const bottom = top_;
  for (bool started = false;;) {
    try {
      if (!std::exchange(started, true)) start();
      execute(floor);
      break;
    } catch (const Thrown& thrown) {
      push(thrown.value);
      throwing_ = true;
    }
  }
  const Completion result{peek(), std::exchange(throwing_, false)};
  top_ = bottom;
  --native_depth_;
  return result;
}

Completion Machine::call(Value callee, Value self, std::span<const Value> arguments) {
  require_room(arguments.size() + 3);
  return run([&] {
    push(callee);
    push(self);
    for (const Value argument : arguments) push(argument);
    call_on_stack(arguments.size(), false);
  });
}

void Machine::resume(Coroutine& coroutine, Completion awaited) {
  run([&] {
    push_frame(*coroutine.closure, &coroutine, top_);
    top_ = std::ranges::copy(coroutine.saved, top_).out;
    next_ = coroutine.resume_at;
    push(awaited.value);
    throwing_ = awaited.threw;
  });
}

void Machine::execute(std::size_t floor) {
  if (throwing_) unwind(floor);
  while (frames_.size() > floor) {
    runtime_.budget.spend_steps(1);
    const Instruction& instruction = *next_++;
    const std::uint32_t operand = instruction.operand;
    switch (instruction.code) {
      case Opcode::PushUndefined: push({}); break;
      case Opcode::PushNull: push(Value::null()); break;
      case Opcode::PushHole: push(Value::hole()); break;
      case Opcode::PushBoolean: push(operand == 1); break;
      case Opcode::PushNumber: push(program_[instruction.node].number); break;
      case Opcode::PushString: push(runtime_.string(Symbol{operand})); break;
      case Opcode::Pop: --top_; break;
      case Opcode::Duplicate: push(peek()); break;
      case Opcode::Swap: std::swap(peek(), peek(1)); break;

      case Opcode::Load: push(initialized(contents(slots_[operand]), instruction)); break;
      case Opcode::Store: initialized(contents(slots_[operand]), instruction) = peek(); break;
      case Opcode::Initialize: contents(slots_[operand]) = pop(); break;
      case Opcode::Overwrite: slots_[operand] = pop(); break;
      case Opcode::LoadCaptured:
        push(initialized(frames_.back().closure->captures[operand]->value, instruction));
        break;
      case Opcode::StoreCaptured:
        initialized(frames_.back().closure->captures[operand]->value, instruction) = peek();
        break;
      case Opcode::LoadGlobal: push(get_global(runtime_, Symbol{operand})); break;
      case Opcode::GetMember: peek() = get(runtime_, peek(), Symbol{operand}); break;
      case Opcode::NewClosure: make_closure(runtime_.executable.functions[operand]); break;

      case Opcode::Unary: peek() = apply_unary(runtime_, static_cast<Op>(operand), peek()); break;
      case Opcode::Binary:
        peek(1) = apply_binary(runtime_, static_cast<Op>(operand), peek(1), peek());
        --top_;
        break;
      case Opcode::Jump: jump_if(true, instruction); break;
      case Opcode::JumpIfFalse: jump_if(!is_truthy(pop()), instruction); break;
      case Opcode::JumpIfTrue: jump_if(is_truthy(pop()), instruction); break;

      case Opcode::Call:
      case Opcode::Construct: call_on_stack(operand, instruction.code == Opcode::Construct); break;
      case Opcode::Return: leave({pop()}); break;
      case Opcode::Throw: throwing_ = true; break;
      case Opcode::Await: suspend(); break;
      default: execute_rare(instruction); break;
    }
    if (throwing_) unwind(floor);
  }
}

void Machine::execute_rare(const Instruction& instruction) {
  const std::uint32_t operand = instruction.operand;
  const auto array_at = [&](std::ptrdiff_t below) -> Array& {
    return *static_cast<Array*>(peek(below).object());
  };
  switch (instruction.code) {
    case Opcode::StoreGlobal: set_global(runtime_, Symbol{operand}, peek()); break;
    case Opcode::RejectConstantStore:
      runtime_.raise("TypeError"_name, "Assignment to constant variable.");
    case Opcode::RequireReceiver:
      if (peek().is_primitive()) {
        runtime_.refuse("`this` in a function called without an object",
                        "call it as a method, bind it, or add \"use strict\"");
      }
      break;
    case Opcode::GetIndex:
      peek(1) = get_index(runtime_, peek(1), peek());
      --top_;
      break;
    case Opcode::SetIndex:
      set_index(runtime_, peek(1), peek(), peek(2));
      top_ -= 2;
      break;
    case Opcode::DeleteIndex:
      delete_index(runtime_, peek(1), peek());
      top_ -= 2;
      push(true);
      break;
    case Opcode::NewArray: push(runtime_.new_array()); break;
    case Opcode::Append:
      array_at(1).push(peek());
      --top_;
      break;
    case Opcode::AppendAll: {
      const Array& source = to_list(runtime_, pop());
      runtime_.budget.spend_steps(source.size());
      for (std::size_t index = 0; index < source.size(); ++index)
        array_at(0).push(source.at(index));
      break;
    }
    case Opcode::NewObject: push(runtime_.new_object()); break;
    case Opcode::Define:
      set_index(runtime_, peek(2), peek(1), peek());
      top_ -= 2;
      break;
    case Opcode::DefineAll:
      for (const auto& [key, value] : own_entries(runtime_, pop()))
        peek().object()->define(runtime_.heap, key, value);
      break;
    case Opcode::ToList: peek() = &to_list(runtime_, peek()); break;
    case Opcode::Element: push(array_at(0).at(operand)); break;
    case Opcode::RestFrom:
      push(runtime_.new_array(
          array_at(0).items().subspan(std::min<std::size_t>(operand, array_at(0).size()))));
      break;
    case Opcode::NextElement: next_element(slots_ + operand); break;
    case Opcode::Stringify: peek() = to_string(runtime_, peek()); break;

    case Opcode::JumpIfDefined:
    case Opcode::JumpIfNotNullish: {
      const bool is_missing =
          instruction.code == Opcode::JumpIfDefined ? peek().is_undefined() : peek().is_nullish();
      jump_if(!is_missing, instruction);
      if (is_missing) --top_;
      break;
    }
    case Opcode::SkipIfNullish:
    case Opcode::SkipCallIfNullish:
      if (const std::ptrdiff_t below = instruction.code == Opcode::SkipIfNullish ? 0 : 1;
          peek(below).is_nullish()) {
        top_ -= below;
        peek() = {};
        jump_if(true, instruction);
      }
      break;
    case Opcode::EnterFinally:
      push(static_cast<double>(next_ - code_));
      jump_if(true, instruction);
      break;
    case Opcode::LeaveFinally: next_ = code_ + static_cast<std::ptrdiff_t>(pop().number()); break;

    case Opcode::CallSpread: {
      const std::span<const Value> arguments = array_at(0).items();
      --top_;
      require_room(arguments.size() + 1);
      top_ = std::ranges::copy(arguments, top_).out;
      call_on_stack(arguments.size(), false);
      break;
    }
    case Opcode::Import: push(load_module(runtime_, runtime_.symbols.text(Symbol{operand}))); break;
    case Opcode::ExpectClick:
      expect_click(runtime_, pop(), program_[instruction.node].number);
      break;
    default: break;
  }
}

Value& Machine::initialized(Value& variable, const Instruction& instruction) {
  if (variable.is(Value::Type::Hole)) [[unlikely]] {
    runtime_.raise(
        "ReferenceError"_name,
        "Cannot access '" + to_utf8(program_.text(instruction.node)) + "' before initialization");
  }
  return variable;
}

// A variable moves into a cell when a closure first captures it, so the others cost no memory.
void Machine::make_closure(const FunctionCode& function) {
  const std::span<Cell*> cells = runtime_.heap.make_array<Cell*>(function.capture_count);
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const Capture& capture = runtime_.executable.captures[function.first_capture + index];
    if (!capture.from_slot) {
      cells[index] = frames_.back().closure->captures[capture.index];
      continue;
    }
    Value& slot = slots_[capture.index];
    if (!slot.is(Value::Type::Cell)) slot = runtime_.heap.make<Cell>(slot);
    cells[index] = slot.cell();
  }
  push(runtime_.heap.make<Closure>(function, cells.data()));
  next_ = code_ + function.end;
}

void Machine::next_element(Value* list_and_index) {
  const Array& list = *static_cast<Array*>(list_and_index[0].object());
  const auto index = static_cast<std::size_t>(list_and_index[1].number());
  list_and_index[1] = Value::count(index + 1);
  if (index < list.size()) push(list.at(index));
  push(index < list.size());
}

void Machine::call_on_stack(std::size_t argument_count, bool constructs) {
  Value* callee = top_ - argument_count - kFirstParameterSlot;
  const Closure* closure = as<Closure>(*callee);
  if (closure == nullptr) return call_native(callee, constructs);
  if (constructs)
    runtime_.refuse("`new` with a function of your own", "use a function that returns an object");
  enter(*closure, callee);
}

void Machine::call_native(Value* callee, bool constructs) {
  const Role role = callee->is(Value::Type::Builtin) ? callee->builtin()->role : Role::Function;
  if (!is_callable(*callee) || (constructs && role == Role::Function)) {
    const NodeId call = next_ == nullptr ? Program::kEmpty : next_[-1].node;
    const NodeId named = program_[call].child_count == 0 ? call : program_.child(call, 0);
    runtime_.raise("TypeError"_name,
                   callee_text(program_, named) +
                       (constructs ? " is not a constructor" : " is not a function"));
  }
  if (!constructs && role == Role::Constructor) {
    runtime_.raise("TypeError"_name, fmt::format("{} constructor cannot be invoked without 'new'",
                                                 runtime_.utf8(callee->builtin()->name)));
  }
  const NativeFunction function = callee->is(Value::Type::Builtin)
                                      ? callee->builtin()->function
                                      : static_cast<NativeClosure*>(callee->object())->function;
  const Completion result = function(
      {runtime_, *callee, callee[kThisSlot], {callee + kFirstParameterSlot, top_}, constructs});
  top_ = callee;
  push(result.value);
  throwing_ = result.threw;
}

void Machine::enter(const Closure& closure, Value* slots) {
  const FunctionCode& function = *closure.code;
  push_frame(closure, nullptr, slots);
  Value* const past_named =
      slots + kFirstParameterSlot + function.parameter_count - (function.has_rest ? 1 : 0);
  while (top_ < past_named) push({});
  const std::span<const Value> extra(past_named, top_);
  top_ = past_named;
  if (function.has_rest) push(runtime_.new_array(extra));
  while (top_ < slots + function.slot_count) push(Value::hole());
  if (function.is_async) {
    auto* coroutine = runtime_.heap.make<Coroutine>(runtime_.heap, closure);
    std::tie(coroutine->promise, coroutine->resolver) = runtime_.promises.create(Rule::AsyncReturn);
    runtime_.cite(Rule::SyncStart);
    frames_.back().coroutine = coroutine;
  }
  next_ = code_ + function.start;
}

void Machine::push_frame(const Closure& closure, Coroutine* coroutine, Value* slots) {
  if (frames_.size() > kMaxCallDepth) throw OverBudget{Resource::CallDepth};
  require_room(closure.code->slot_count + closure.code->operand_count);
  runtime_.budget.spend_steps(closure.code->slot_count);
  runtime_.recorder.call(closure, coroutine);
  if (frames_.empty()) ++entries_;
  frames_.push_back({&closure, coroutine, slots_, next_});
  slots_ = slots;
}

void Machine::pop_frame() {
  runtime_.recorder.return_from_call();
  top_ = slots_;
  slots_ = frames_.back().caller_slots;
  next_ = frames_.back().caller_next;
  frames_.pop_back();
}

void Machine::leave(Completion result) {
  if (const Coroutine* coroutine = frames_.back().coroutine) {
    runtime_.promises.settle(coroutine->resolver, result);
    result = {coroutine->promise};
  }
  pop_frame();
  push(result.value);
  throwing_ = result.threw;
}

void Machine::suspend() {
  Coroutine& coroutine = *frames_.back().coroutine;
  const Value awaited = pop();
  coroutine.saved.assign(slots_, top_);
  coroutine.resume_at = next_;
  runtime_.promises.await(awaited, coroutine);
  pop_frame();
  push(coroutine.promise);
}

void Machine::unwind(std::size_t floor) {
  if (frames_.size() > floor) throw_position_ = position();
  while (throwing_ && frames_.size() > floor) {
    const Value thrown = pop();
    const std::uint32_t handler = next_[-1].handler;
    if (handler == kNoHandler) {
      leave({thrown, true});
    } else {
      top_ = slots_ + frames_.back().closure->code->slot_count;
      push(thrown);
      next_ = code_ + handler;
      throwing_ = false;
    }
  }
}

}  // namespace loopcheck
