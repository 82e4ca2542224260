// `await`, `yield`, and the loops over iterators.
#include "model/vm/compiler/compiler.hpp"

namespace loopcheck {

void Compiler::await(NodeId id, Rule origin) {
  if (state_.in_parameters) syntax_error(id, "a parameter's default cannot use `await`");
  if (state_.is_script && out_.entry != Entry::Module)
    refuse(node(id).position, "top-level `await` in a script",
           "name the file .mjs, or wrap the code in an async function");
  if (state_.is_script) {
    state_.code->is_async = true;
    origin = origin == Rule::AwaitCost ? Rule::TopLevelAwait : origin;
  }
  if (!state_.code->is_async) syntax_error(id, "`await` needs an async function; add `async`");
  emit(id, Opcode::Await, origin);
}

void Compiler::yield(NodeId id) {
  if (!state_.code->is_generator)
    refuse(node(id).position, "`yield` outside a generator", "use `function*`, or another name");
  if (state_.in_parameters) syntax_error(id, "a parameter's default cannot use `yield`");
  expression(child(id, 0));
  if (node(id).flags.generator) return delegate(id);
  const bool is_async = state_.code->is_async;
  if (is_async) await(id, Rule::AsyncGenerator);
  emit(id, Opcode::Yield, is_async ? 0 : 1);
  const Address goes_on = emit(id, Opcode::Resume);
  if (is_async) await(id, Rule::AsyncGenerator);
  emit(id, Opcode::DropOperands);
  leave_function(id);
  land(goes_on);
}

// ECMA-262, the evaluation of `yield*`.
void Compiler::delegate(NodeId id) {
  const bool is_async = state_.code->is_async;
  scopes_.enter_block();
  emit(id, is_async ? Opcode::OpenAsyncIteration : Opcode::OpenIteration);
  const std::uint32_t inner = save(id);
  const std::uint32_t how = scopes_.new_slot();
  const auto jump_unless_resumed_by = [&](Resumption way) {
    emit(id, Opcode::Load, how);
    emit(id, Opcode::PushCount, way);
    emit(id, Opcode::Binary, Op::StrictEqual);
    return emit(id, Opcode::JumpIfFalse);
  };
  emit(id, Opcode::PushUndefined);
  emit(id, Opcode::PushCount, Resumption::Next);

  const Address top = emit(id, Opcode::Overwrite, how);
  const Address pass_on = emit(id, Opcode::Load, inner);
  emit(id, Opcode::Load, how);
  const Address has_no_method = emit(id, Opcode::Delegate);
  if (is_async) await(id, Rule::AsyncGenerator);
  emit(id, Opcode::RequireResult);
  emit(id, Opcode::Duplicate);
  emit(id, Opcode::GetMember, "done"_name);
  const Address is_done = emit(id, Opcode::JumpIfTrue);
  if (is_async) emit(id, Opcode::GetMember, "value"_name);
  emit(id, Opcode::Yield);
  if (is_async) {
    emit(id, Opcode::Overwrite, how);
    out_.code[jump_unless_resumed_by(Resumption::Return)].operand = pass_on;
    emit(id, Opcode::AwaitReturned);
  }
  emit(id, Opcode::Jump, top);

  land(has_no_method);
  const Address was_to_return = jump_unless_resumed_by(Resumption::Throw);
  close_iteration(id, inner, is_async);
  emit(id, Opcode::RejectDelegation);
  land(was_to_return);
  if (is_async) await(id, Rule::AsyncGenerator);
  const Address returns = emit(id, Opcode::Jump);

  land(is_done);
  emit(id, Opcode::GetMember, "value"_name);
  const Address goes_on = jump_unless_resumed_by(Resumption::Return);
  land(returns);
  emit(id, Opcode::DropOperands);
  leave_function(id);
  land(goes_on);
  scopes_.leave_block();
}

void Compiler::close_iteration(NodeId id, std::uint32_t iteration, bool is_async) {
  emit(id, Opcode::Load, iteration);
  const Address has_no_method = emit(id, Opcode::CallReturn);
  if (is_async) await(id, Rule::ForAwait);
  emit(id, Opcode::RequireResult);
  emit(id, Opcode::Pop);
  land(has_no_method);
}

void Compiler::closing(NodeId id, std::uint32_t iteration, bool is_async, const Steps& body) {
  const auto close = [&] { close_iteration(id, iteration, is_async); };
  protect(id, body, close, [&] {
    // The throw that is under way takes the place of any other.
    const Address start = here();
    close();
    emit(id, Opcode::PushUndefined);
    catch_from(start);
    emit(id, Opcode::Pop);
  });
}

void Compiler::for_each_statement(NodeId id) {
  const NodeId variable = child(id, 0);
  const bool is_async = node(id).flags.async;
  const bool declares = kind(variable) == Kind::Declaration;
  std::vector<Symbol> labels = std::exchange(state_.labels, {});
  scopes_.enter_block();
  // The loop's own variables cannot be used yet.
  declare_lexicals({&variable, 1});
  expression(child(id, 1));
  scopes_.leave_block();
  scopes_.enter_block();
  emit(child(id, 1), kind(id) == Kind::ForIn ? Opcode::OpenKeys
                     : is_async              ? Opcode::OpenAsyncIteration
                                             : Opcode::OpenIteration);
  const std::uint32_t iteration = save(id);
  closing(id, iteration, is_async, [&] {
    const Address top = emit(id, Opcode::Load, iteration);
    if (is_async) {
      emit(id, Opcode::Duplicate);
      emit(id, Opcode::CallNext);
      await(id, Rule::ForAwait);
    }
    const Address to_end = emit(id, is_async ? Opcode::Unpack : Opcode::Step);
    scopes_.enter_block();
    declare_lexicals({&variable, 1});
    const NodeId target = declares ? child(child(variable, 0), 0) : variable;
    if (node(variable).op == Op::Var) check_vars(target);
    bind_element(target,
                 declares && node(variable).op != Op::Var ? Binding::Initialize : Binding::Assign);
    const std::vector<Address> breaks = loop_body(child(id, 2), std::move(labels));
    scopes_.leave_block();
    emit(id, Opcode::Jump, top);
    land(to_end);
    land(breaks);
  });
  scopes_.leave_block();
}

}  // namespace loopcheck
