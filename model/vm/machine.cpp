#include "model/vm/machine.hpp"

#include <algorithm>

#include "model/text.hpp"
#include "model/vm/iteration.hpp"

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

Machine::Machine(Realm& realm)
    : realm_(realm),
      unit_(&realm.executable),
      has_positions_(unit_->has_positions),
      stack_(stack_of_this_thread()),
      top_(stack_.data()) {
  frames_.reserve(16);
}

NodeId Machine::running_node() const {
  const Instruction* next = next_;
  for (auto frame = frames_.rbegin(); frame != frames_.rend(); next = frame++->caller_next) {
    if (frame->closure->unit == &realm_.executable) return next[-1].node;
  }
  return Program::kEmpty;
}

Position Machine::position() const { return (*realm_.executable.program)[running_node()].position; }

const Closure* Machine::running_closure() const {
  const auto found = std::find_if(frames_.rbegin(), frames_.rend(), [&](const Frame& frame) {
    return frame.closure->unit == &realm_.executable;
  });
  return found == frames_.rend() ? nullptr : found->closure;
}

std::string Machine::running_expression() const {
  const Program& program = *realm_.executable.program;
  const NodeId node = running_node();
  if (node == Program::kEmpty) return "";
  const FunctionCode& code = *running_closure()->code;
  if (node == code.node && code.is_async)
    return code.name == Symbol{} ? "an async function" : "async " + realm_.utf8(code.name);
  if (program[node].kind != Kind::Call && program[node].kind != Kind::New) return "an await";
  const NodeId callee = program.child(node, 0);
  const bool ends_a_chain = program[callee].kind == Kind::Member &&
                            program[program.child(callee, 0)].kind != Kind::Identifier;
  return (program[node].kind == Kind::New ? "new " : "") +
         (ends_a_chain ? to_utf8(program.text(callee)) : callee_text(program, callee));
}

std::uint64_t Machine::call_site() const {
  constexpr std::size_t kNearest = 8;
  std::uint64_t site = 0;
  const Instruction* next = next_;
  for (std::size_t depth = 1; depth <= std::min(kNearest, frames_.size()); ++depth) {
    const Frame& frame = frames_[frames_.size() - depth];
    site =
        site * 0x100000001B3 + static_cast<std::uint64_t>(next - frame.closure->unit->code.data());
    next = frame.caller_next;
  }
  return site;
}

Symbol Machine::symbol(std::uint32_t operand) const {
  const Symbol name{operand};
  return unit_ == &realm_.executable || is_known(name)
             ? name
             : realm_.symbols.intern(unit_->program->symbols.text(name));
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
    call_on_stack(arguments.size());
  });
}

Completion Machine::construct(Value callee, std::span<const Value> arguments, Object& new_target) {
  require_room(arguments.size() + 3);
  return run([&] {
    push(callee);
    push(&new_target);
    for (const Value argument : arguments) push(argument);
    construct_on_stack(arguments.size());
  });
}

Completion Machine::resume(Coroutine& coroutine, Resumption how, Value value) {
  return run([&] {
    push_frame(*coroutine.closure, &coroutine, top_, coroutine.resume_at);
    coroutine.state = Coroutine::State::Running;
    top_ = std::ranges::copy(coroutine.saved, top_).out;
    push(value);
    const Opcode left_at = next_[-1].code;
    if (left_at == Opcode::AwaitReturned && how == Resumption::Next) how = Resumption::Return;
    if (left_at == Opcode::Await) {
      throwing_ = how == Resumption::Throw;
    } else {
      push(static_cast<double>(how));
    }
  });
}

void Machine::execute(std::size_t floor) {
  if (throwing_) unwind(floor);
  while (frames_.size() > floor) {
    realm_.budget.spend_steps(1);
    const Instruction& instruction = *next_++;
    const std::uint32_t operand = instruction.operand;
    switch (instruction.code) {
      case Opcode::PushUndefined: push({}); break;
      case Opcode::PushNull: push(Value::null()); break;
      case Opcode::PushHole: push(Value::hole()); break;
      case Opcode::PushBoolean: push(operand == 1); break;
      case Opcode::PushCount: push(Value::count(operand)); break;
      case Opcode::PushNumber: push((*unit_->program)[instruction.node].number); break;
      case Opcode::PushString: push(realm_.string(symbol(operand))); break;
      case Opcode::Pop: --top_; break;
      case Opcode::Duplicate: push(peek()); break;
      case Opcode::Swap: std::swap(peek(), peek(1)); break;

      case Opcode::Load: push(initialized(contents(slots_[operand]), instruction)); break;
      case Opcode::Store: initialized(contents(slots_[operand]), instruction) = peek(); break;
      case Opcode::Initialize: contents(slots_[operand]) = pop(); break;
      case Opcode::Overwrite: slots_[operand] = pop(); break;
      case Opcode::LoadCaptured: push(initialized(captured(operand), instruction)); break;
      case Opcode::StoreCaptured: initialized(captured(operand), instruction) = peek(); break;
      case Opcode::LoadGlobal: push(load_global(symbol(operand), false)); break;
      case Opcode::GetMember: peek() = get(realm_, peek(), symbol(operand)); break;
      case Opcode::GetMethod:
        push(peek());
        peek(1) = get(realm_, peek(), symbol(operand));
        break;
      case Opcode::NewClosure: make_closure(unit_->functions[operand]); break;

      case Opcode::Unary: peek() = apply_unary(realm_, static_cast<Op>(operand), peek()); break;
      case Opcode::Binary:
        peek(1) = apply_binary(realm_, static_cast<Op>(operand), peek(1), peek());
        --top_;
        break;
      case Opcode::Jump: jump_if(true, instruction); break;
      case Opcode::JumpIfFalse: jump_if(!is_truthy(pop()), instruction); break;
      case Opcode::JumpIfTrue: jump_if(is_truthy(pop()), instruction); break;

      case Opcode::Call: call_on_stack(operand); break;
      case Opcode::Construct: construct_on_stack(operand); break;
      case Opcode::Return:
        frames_.back().new_target == nullptr ? leave({pop()}) : leave_constructor(pop());
        break;
      case Opcode::Throw: throwing_ = true; break;
      case Opcode::Await: await(static_cast<Rule>(operand)); break;
      default: execute_on_variables(instruction); break;
    }
    if (throwing_) unwind(floor);
  }
}

Value& Machine::initialized(Value& variable, const Instruction& instruction) {
  if (variable.is(Value::Type::Hole)) [[unlikely]] {
    realm_.raise("ReferenceError"_name, "Cannot access '" +
                                            to_utf8(unit_->program->text(instruction.node)) +
                                            "' before initialization");
  }
  return variable;
}

// A variable moves into a cell when a closure first captures it, so the others cost no memory.
void Machine::make_closure(const FunctionCode& function) {
  const std::span<Cell*> cells = realm_.heap.make_array<Cell*>(function.capture_count);
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const Capture& capture = unit_->captures[function.first_capture + index];
    if (!capture.from_slot) {
      cells[index] = frames_.back().closure->captures[capture.index];
      continue;
    }
    Value& slot = slots_[capture.index];
    if (!slot.is(Value::Type::Cell)) slot = realm_.heap.make<Cell>(slot);
    cells[index] = slot.cell();
  }
  Closure* closure = realm_.new_closure(*unit_, function, cells.data());
  realm_.recorder.make_closure(*closure);
  push(closure);
  next_ = unit_->code.data() + function.end;
}

Value Machine::load_global(Symbol name, bool may_be_missing) {
  if (const Property* own = realm_.global->entry(name);
      own != nullptr && own->value.type() < Value::Type::Accessor)
    return own->value;
  if (find_property(realm_, realm_.global, name)) return get(realm_, realm_.global, name);
  // The program assigns to this name somewhere, or it would not have been compiled.
  if (const Member* member = realm_.global->blueprint->find(realm_.symbols, name))
    realm_.refuse_in_this_host(*member);
  if (!may_be_missing) realm_.raise("ReferenceError"_name, realm_.utf8(name) + " is not defined");
  return {};
}

void Machine::raise_about_callee(const char* what) {
  const Program& program = *unit_->program;
  const NodeId call = next_ == nullptr ? Program::kEmpty : next_[-1].node;
  const NodeId named = program[call].child_count == 0 ? call : program.child(call, 0);
  realm_.raise("TypeError"_name, callee_text(program, named) + " is not a " + what);
}

void Machine::call_on_stack(std::size_t argument_count) {
  Value* callee = top_ - argument_count - kFirstParameterSlot;
  if (!is_callable(*callee)) raise_about_callee("function");
  if (callee->object()->brand != &Closure::kBrand) return call_native(callee, nullptr);
  const auto& closure = *static_cast<const Closure*>(callee->object());
  if (closure.code->is_class) {
    realm_.raise("TypeError"_name,
                 "Class constructor " +
                     to_utf8(closure.unit->program->symbols.text(closure.code->name)) +
                     " cannot be invoked without 'new'");
  }
  enter(closure, callee, nullptr);
}

void Machine::construct_on_stack(std::size_t argument_count) {
  Value* callee = top_ - argument_count - kFirstParameterSlot;
  if (!is_constructor(*callee)) raise_about_callee("constructor");
  Value& self = callee[kThisSlot];
  Object* const new_target = (self.is_undefined() ? *callee : self).object();
  const Closure* closure = as<Closure>(*callee);
  if (closure == nullptr) return call_native(callee, new_target);
  if (closure->code->is_derived) {
    self = Value::hole();
  } else {
    const Value prototype = get(realm_, new_target, "prototype"_name);
    self = prototype.is_primitive() ? realm_.new_object()
                                    : realm_.heap.make<Object>(prototype.object());
  }
  enter(*closure, callee, new_target);
}

void Machine::call_native(Value* callee, Object* new_target) {
  auto& native = *static_cast<Native*>(callee->object());
  const Completion result = native.function(
      {realm_, native, callee[kThisSlot], {callee + kFirstParameterSlot, top_}, new_target});
  top_ = callee;
  push(result.value);
  throwing_ = result.threw;
}

void Machine::enter(const Closure& closure, Value* slots, Object* new_target) {
  const FunctionCode& function = *closure.code;
  Array* arguments = nullptr;
  if (function.has_arguments) {
    arguments = realm_.new_array({slots + kFirstParameterSlot, top_});
    arguments->prototype = &realm_.intrinsic(object_prototype);
    arguments->blueprint = &arguments_members();
    arguments->kind =
        function.maps_arguments ? Array::Kind::MappedArguments : Array::Kind::Arguments;
  }
  push_frame(closure, nullptr, slots, closure.unit->code.data() + function.start);
  frames_.back().new_target = new_target;
  Value* const past_named =
      slots + kFirstParameterSlot + function.parameter_count - (function.has_rest ? 1 : 0);
  while (top_ < past_named) push({});
  const std::span<const Value> extra(past_named, top_);
  top_ = past_named;
  if (function.has_rest) push(realm_.new_array(extra));
  while (top_ < slots + function.slot_count) push(Value::hole());
  if (arguments != nullptr) push(arguments);
  if (function.is_async && !function.is_generator) {
    auto* coroutine = realm_.heap.make<Coroutine>(realm_.heap, nullptr, closure);
    std::tie(coroutine->promise, coroutine->resolver) = realm_.promises.create(Rule::AsyncReturn);
    coroutine->promise->is_of_async_function = true;
    realm_.recorder.cite(Rule::SyncStart, kNoWork);
    frames_.back().coroutine = coroutine;
  }
}

void Machine::push_frame(const Closure& closure, Coroutine* coroutine, Value* slots,
                         const Instruction* start) {
  if (frames_.size() > kMaxCallDepth) throw OverBudget{Resource::CallDepth};
  require_room(closure.code->slot_count + closure.code->operand_count);
  realm_.budget.spend_steps(closure.code->slot_count);
  const bool is_recorded = realm_.recorder.is_detailed() && closure.unit == &realm_.executable;
  const std::uint32_t site = is_recorded ? line() : 0;
  if (frames_.empty()) ++entries_;
  frames_.push_back({&closure, coroutine, nullptr, slots_, next_});
  slots_ = slots;
  unit_ = closure.unit;
  next_ = start;
  if (!is_recorded) return;
  // With no caller, the place is where the function starts or goes on. The script is everywhere.
  const bool starts_the_script = closure.code == unit_->functions.data() && coroutine == nullptr;
  realm_.recorder.call(closure, site != 0 || starts_the_script ? site : line());
}

void Machine::pop_frame(EventKind how) {
  const Closure& closure = *frames_.back().closure;
  const Instruction* const left_at = next_;
  top_ = slots_;
  slots_ = frames_.back().caller_slots;
  next_ = frames_.back().caller_next;
  frames_.pop_back();
  if (!frames_.empty()) unit_ = frames_.back().closure->unit;
  if (realm_.recorder.is_detailed() && closure.unit == &realm_.executable)
    record_leaving(how, closure, left_at[-1].node);
}

// The place is the call that it comes back to. With no caller, it is where the function left off.
void Machine::record_leaving(EventKind how, const Closure& closure, NodeId at) {
  const Program& program = *realm_.executable.program;
  std::uint32_t place = how == EventKind::Suspend ? 0 : line();
  if (place == 0 && at != program.root) {
    place = program[at].position.line;
    // It has run off its end.
    for (NodeId last = at; at == closure.code->node && program[last].child_count > 0;) {
      last = program.children(last).back();
      place = std::max(place, program[last].position.line);
    }
  }
  realm_.recorder.leave(how, closure, place);
}

void Machine::leave(Completion result) {
  throwing_ = false;
  const EventKind how = result.threw ? EventKind::Unwind : EventKind::Return;
  if (Coroutine* coroutine = frames_.back().coroutine) {
    coroutine->state = Coroutine::State::Done;
    if (coroutine->promise != nullptr) {
      realm_.promises.settle(coroutine->resolver, result);
      result = {coroutine->promise};
    }
  }
  pop_frame(how);
  push(result.value);
  throwing_ = result.threw;
}

void Machine::leave_constructor(Value result) {
  const bool is_wrong =
      frames_.back().closure->code->is_derived && result.is_primitive() && !result.is_undefined();
  if (result.is_primitive()) result = contents(slots_[kThisSlot]);
  pop_frame();
  if (is_wrong)
    realm_.raise("TypeError"_name, "Derived constructors may only return object or undefined");
  if (result.is(Value::Type::Hole))
    realm_.raise("ReferenceError"_name,
                 "Must call super constructor in derived class before accessing 'this' or "
                 "returning from derived constructor");
  push(result);
}

void Machine::await(Rule origin) {
  Coroutine& coroutine = *frames_.back().coroutine;
  realm_.promises.await(pop(), coroutine, origin);
  suspend(Coroutine::State::Awaiting, coroutine.promise == nullptr ? Value() : coroutine.promise);
}

void Machine::suspend(Coroutine::State state, Value result) {
  Coroutine& coroutine = *frames_.back().coroutine;
  coroutine.state = state;
  coroutine.saved.assign(slots_, top_);
  coroutine.resume_at = next_;
  pop_frame(EventKind::Suspend);
  push(result);
}

void Machine::unwind(std::size_t floor) {
  if (frames_.size() > floor) {
    throw_position_ = position();
    if (unit_ == &realm_.executable) realm_.recorder.raise(peek());
  }
  while (throwing_ && frames_.size() > floor) {
    const Value thrown = pop();
    const std::uint32_t handler = next_[-1].handler;
    if (handler == kNoHandler) {
      leave({thrown, true});
    } else {
      top_ = slots_ + frames_.back().closure->code->slot_count;
      push(thrown);
      next_ = unit_->code.data() + handler;
      throwing_ = false;
    }
  }
}

}  // namespace loopcheck
