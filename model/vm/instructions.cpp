// The instructions that are too rare to earn a place in the machine's inner loop. Each group hands
// on what is not its own.
#include <algorithm>

#include "model/vm/definitions.hpp"
#include "model/vm/iteration.hpp"

namespace loopcheck {

void Machine::execute_on_variables(const Instruction& instruction) {
  const std::uint32_t operand = instruction.operand;
  switch (instruction.code) {
    case Opcode::LoadGlobalIfAny: push(load_global(symbol(operand), true)); break;
    case Opcode::StoreGlobal:
      if (is_strict()) load_global(symbol(operand), false);
      set_index(realm_, realm_.global, realm_.string(symbol(operand)), peek(), is_strict());
      break;
    case Opcode::RejectConstantStore:
      realm_.raise("TypeError"_name, "Assignment to constant variable.");
    case Opcode::CoerceThis:
      if (peek().is_nullish()) peek() = realm_.global;
      if (peek().is_primitive())
        realm_.refuse("a primitive as `this` outside strict code", "add \"use strict\"");
      break;
    case Opcode::BindThis:
    case Opcode::BindCapturedThis: {
      Value& self =
          instruction.code == Opcode::BindThis ? contents(slots_[operand]) : captured(operand);
      if (!self.is(Value::Type::Hole))
        realm_.raise("ReferenceError"_name, "Super constructor may only be called once");
      self = peek();
      break;
    }
    case Opcode::PushNewTarget:
      push(frames_.back().new_target == nullptr ? Value() : frames_.back().new_target);
      break;
    case Opcode::Stringify: peek() = to_string(realm_, peek()); break;
    default: execute_on_objects(instruction);
  }
}

void Machine::execute_on_objects(const Instruction& instruction) {
  const std::uint32_t operand = instruction.operand;
  const auto leave_one = [this](std::ptrdiff_t of, Value result) {
    top_ -= of;
    push(result);
  };
  switch (instruction.code) {
    case Opcode::GetIndex: return leave_one(2, get_index(realm_, peek(1), peek()));
    case Opcode::SetIndex:
      set_index(realm_, peek(1), peek(), peek(2), is_strict());
      return leave_one(3, peek(2));
    case Opcode::DeleteIndex:
      return leave_one(2, delete_index(realm_, peek(1), peek(), is_strict()));
    case Opcode::GetSuper:
      return leave_one(
          3, get_for(realm_, peek(1).object()->prototype, to_key(realm_, peek()), peek(2)));
    case Opcode::PrototypeOf:
      return leave_one(
          1, peek().object()->prototype == nullptr ? Value() : peek().object()->prototype);
    case Opcode::ToKey: return leave_one(1, value_of_key(realm_, to_key(realm_, peek())));
    case Opcode::NewArray: return push(realm_.new_array());
    case Opcode::Append: as<Array>(peek(1))->push(peek()); return leave_one(2, peek(1));
    case Opcode::NewObject: return push(realm_.new_object());
    case Opcode::Define:
      define_member(realm_, *peek(2).object(), to_key(realm_, peek(1)), peek(),
                    Definition::from_bits(operand));
      return leave_one(3, peek(2));
    case Opcode::DefineAll:
      copy_properties(realm_, *peek(1).object(), peek());
      return leave_one(2, peek(1));
    case Opcode::SetPrototype:
      if (!peek().is_primitive() || peek().is(Value::Type::Null))
        peek(1).object()->prototype = peek().is_primitive() ? nullptr : peek().object();
      return leave_one(2, peek(1));
    case Opcode::RequireCoercible:
      if (peek().is_nullish())
        realm_.raise("TypeError"_name, "Cannot destructure undefined or null");
      return;
    case Opcode::CopyRest: {
      Object* rest = realm_.new_object();
      copy_properties(realm_, *rest, peek(1), as<Array>(peek())->items());
      return leave_one(2, rest);
    }
    case Opcode::NewPrivateName:
      return push(realm_.new_symbol(realm_.symbols.text(symbol(operand)), SymbolKind::Private));
    case Opcode::MakeClass: {
      Object& prototype = link_class(realm_, *as<Closure>(peek()), peek(1));
      peek(1) = peek();
      peek() = &prototype;
      return;
    }
    case Opcode::AddElement:
      add_class_element(realm_, *as<Closure>(peek(2)), to_key(realm_, peek(1)), peek(),
                        Definition::from_bits(operand));
      return leave_one(3, peek(2));
    case Opcode::InitializeElements:
      initialize_elements(realm_, *peek(1).object(), *as<Closure>(peek()), operand == 1);
      return leave_one(2, peek(1));
    default: execute_on_iterators(instruction);
  }
}

void Machine::execute_on_iterators(const Instruction& instruction) {
  const auto pop_iteration = [this]() -> Iteration& { return *as<Iteration>(pop()); };
  switch (instruction.code) {
    case Opcode::OpenIteration: return push(&open_iteration(realm_, pop()));
    case Opcode::OpenAsyncIteration: return push(&open_async_iteration(realm_, pop()));
    case Opcode::OpenKeys: return push(&open_keys(realm_, pop()));
    case Opcode::Step: return push_or_jump(step(realm_, pop_iteration()), instruction);
    case Opcode::Skip: {
      Iteration& iteration = pop_iteration();
      if (iteration.array != nullptr) return void(step(realm_, iteration));
      if (std::exchange(iteration.is_done, true)) return;
      const Value result = require_result(realm_, realm_.call(iteration.next, iteration.iterator));
      iteration.is_done = is_truthy(get(realm_, result, "done"_name));
      return;
    }
    case Opcode::AppendRest: {
      Iteration& iteration = pop_iteration();
      while (const std::optional<Value> item = step(realm_, iteration))
        as<Array>(peek())->push(*item);
      return;
    }
    case Opcode::CallNext: {
      Iteration& iteration = pop_iteration();
      iteration.is_done = true;
      return push(realm_.call(iteration.next, iteration.iterator));
    }
    case Opcode::Unpack: {
      const Value result = pop();
      return push_or_jump(unpack(realm_, pop_iteration(), result), instruction);
    }
    case Opcode::CallReturn: return push_or_jump(call_return(realm_, pop_iteration()), instruction);
    case Opcode::RequireResult: return void(require_result(realm_, peek()));
    case Opcode::Delegate: {
      const auto how = static_cast<Resumption>(pop().number());
      Iteration& inner = pop_iteration();
      use_iterator(realm_, inner);
      const Value method =
          how == Resumption::Next
              ? require_callable(realm_, inner.next)
              : get_method(realm_, inner.iterator,
                           how == Resumption::Throw ? "throw"_name : "return"_name);
      if (method.is_undefined()) return jump_if(true, instruction);
      peek() = realm_.call(method, inner.iterator, {peek()});
      return;
    }
    case Opcode::RejectDelegation:
      realm_.raise("TypeError"_name, "The iterator does not provide a 'throw' method");
    default: execute_control(instruction);
  }
}

void Machine::execute_control(const Instruction& instruction) {
  switch (instruction.code) {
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
      push(static_cast<double>(next_ - unit_->code.data()));
      jump_if(true, instruction);
      break;
    case Opcode::LeaveFinally:
      next_ = unit_->code.data() + static_cast<std::ptrdiff_t>(pop().number());
      break;
    case Opcode::DropOperands: {
      const Value kept = pop();
      top_ = slots_ + frames_.back().closure->code->slot_count;
      push(kept);
      break;
    }
    case Opcode::CallSpread:
    case Opcode::ConstructSpread: {
      const std::span<const Value> arguments = as<Array>(pop())->items();
      require_room(arguments.size() + 1);
      top_ = std::ranges::copy(arguments, top_).out;
      instruction.code == Opcode::CallSpread ? call_on_stack(arguments.size())
                                             : construct_on_stack(arguments.size());
      break;
    }
    case Opcode::StartGenerator: {
      Coroutine& generator = new_generator(realm_, *frames_.back().closure);
      frames_.back().coroutine = &generator;
      suspend(Coroutine::State::Unstarted, &generator);
      break;
    }
    case Opcode::Yield: {
      const Value yielded = pop();
      suspend(Coroutine::State::Yielded,
              instruction.operand == 1 ? new_result(realm_, yielded, false) : yielded);
      break;
    }
    case Opcode::AwaitReturned: try { await(Rule::AsyncGenerator);
      } catch (const Thrown& thrown) {
        push(thrown.value);
        push(static_cast<double>(Resumption::Throw));
      }
      break;
    case Opcode::Resume: {
      const auto how = static_cast<Resumption>(pop().number());
      throwing_ = how == Resumption::Throw;
      jump_if(how == Resumption::Next, instruction);
      break;
    }
    case Opcode::Import:
      push(realm_.import_module(realm_.symbols.text(symbol(instruction.operand))));
      break;
    default: realm_.expect_click(pop(), (*unit_->program)[instruction.node].number);
  }
}

}  // namespace loopcheck
