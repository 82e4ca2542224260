#include <algorithm>
#include <ranges>

#include "model/compiler/compiler.hpp"

namespace loopcheck {

void Compiler::statement(NodeId id) {
  switch (kind(id)) {
    case Kind::Block: return block(id);
    case Kind::Declaration: return declaration(id);
    case Kind::If: return if_statement(id);
    case Kind::For: return for_statement(id);
    case Kind::ForOf: return for_of_statement(id);
    case Kind::While:
    case Kind::DoWhile: return while_statement(id);
    case Kind::Switch: return switch_statement(id);
    case Kind::Try: return try_statement(id);
    case Kind::Break:
    case Kind::Continue: return jump_statement(id);
    case Kind::Return: return return_statement(id);
    case Kind::Click: return click(id);
    case Kind::ExpressionStatement:
    case Kind::Throw:
      expression(child(id, 0));
      emit(id, kind(id) == Kind::Throw ? Opcode::Throw : Opcode::Pop);
      return;
    default: return;  // Functions and imports were hoisted.
  }
}

void Compiler::block(NodeId id) {
  const auto statements = program_.children(id);
  scopes_.enter_block();
  declare_lexicals(statements);
  define_functions(statements, true);
  for (const NodeId inner : statements) statement(inner);
  scopes_.leave_block();
}

void Compiler::if_statement(NodeId id) {
  expression(child(id, 0));
  const Address to_else = emit(id, Opcode::JumpIfFalse);
  statement(child(id, 1));
  if (kind(child(id, 2)) == Kind::Empty) return land(to_else);
  const Address to_end = emit(id, Opcode::Jump);
  land(to_else);
  statement(child(id, 2));
  land(to_end);
}

std::vector<Compiler::Address> Compiler::loop_body(NodeId body) {
  state_.enclosures.push_back({Kind::While});
  statement(body);
  Enclosure loop = std::move(state_.enclosures.back());
  state_.enclosures.pop_back();
  land(loop.continues);
  return std::move(loop.breaks);
}

void Compiler::for_statement(NodeId id) {
  const NodeId init = child(id, 0);
  scopes_.enter_block();
  const std::uint32_t first_variable = scopes_.new_slot() + 1;
  declare_lexicals({&init, 1});
  const std::uint32_t past_variables = scopes_.new_slot();
  // Each iteration gets its own copy of the variables, so closures keep the values they saw.
  const auto renew_variables = [&] {
    for (std::uint32_t slot = first_variable; slot < past_variables; ++slot) {
      emit(id, Opcode::Load, slot);
      emit(id, Opcode::Overwrite, slot);
    }
  };
  if (kind(init) == Kind::Declaration) {
    declaration(init);
  } else {
    expression(init);
    emit(id, Opcode::Pop);
  }
  renew_variables();

  const Address top = here();
  std::vector<Address> exits;
  if (kind(child(id, 1)) != Kind::Empty) {
    expression(child(id, 1));
    exits.push_back(emit(id, Opcode::JumpIfFalse));
  }
  const std::vector<Address> breaks = loop_body(child(id, 3));
  renew_variables();
  expression(child(id, 2));
  emit(id, Opcode::Pop);
  emit(id, Opcode::Jump, top);
  land(exits);
  land(breaks);
  scopes_.leave_block();
}

void Compiler::for_of_statement(NodeId id) {
  const NodeId variable = child(id, 0);
  scopes_.enter_block();
  expression(child(id, 1));
  emit(child(id, 1), Opcode::ToList);
  const std::uint32_t list = save(id);
  emit(Program::kEmpty, Opcode::PushNumber);  // The empty node's number is 0.
  save(id);

  const Address top = emit(id, Opcode::NextElement, list);
  const Address to_end = emit(id, Opcode::JumpIfFalse);
  declare_lexicals({&variable, 1});
  bind_pattern(child(child(variable, 0), 0), Binding::Initialize);
  const std::vector<Address> breaks = loop_body(child(id, 2));
  emit(id, Opcode::Jump, top);
  land(to_end);
  land(breaks);
  scopes_.leave_block();
}

void Compiler::while_statement(NodeId id) {
  const bool tests_first = kind(id) == Kind::While;
  const Address to_test = emit(id, Opcode::Jump, here() + 1);
  const Address top = here();
  const std::vector<Address> breaks = loop_body(child(id, tests_first ? 1 : 0));
  if (tests_first) land(to_test);
  expression(child(id, tests_first ? 0 : 1));
  emit(id, Opcode::JumpIfTrue, top);
  land(breaks);
}

void Compiler::switch_statement(NodeId id) {
  const auto cases = program_.children(id).subspan(1);
  scopes_.enter_block();
  expression(child(id, 0));
  const std::uint32_t discriminant = save(id);
  for (const NodeId label : cases) declare_lexicals(program_.children(child(label, 1)));
  for (const NodeId label : cases) define_functions(program_.children(child(label, 1)), true);

  std::vector<Address> entries;
  for (const NodeId label : cases) {
    if (kind(child(label, 0)) == Kind::Empty) continue;
    expression(child(label, 0));
    emit(label, Opcode::Load, discriminant);
    emit(label, Opcode::Binary, Op::StrictEqual);
    entries.push_back(emit(label, Opcode::JumpIfTrue));
  }
  const Address no_match = emit(id, Opcode::Jump);

  state_.enclosures.push_back({Kind::Switch});
  auto entry = entries.begin();
  for (const NodeId label : cases) {
    land(kind(child(label, 0)) == Kind::Empty ? no_match : *entry++);
    for (const NodeId inner : program_.children(child(label, 1))) statement(inner);
  }
  if (entries.size() == cases.size()) land(no_match);
  land(state_.enclosures.back().breaks);
  state_.enclosures.pop_back();
  scopes_.leave_block();
}

void Compiler::catch_from(Address start) {
  for (Address at = start; at < here(); ++at) {
    Instruction& instruction = out_.code[at];
    if (instruction.handler == kNoHandler) instruction.handler = here();
    if (instruction.code == Opcode::NewClosure) at = out_.functions[instruction.operand].end - 1;
  }
}

void Compiler::try_catch(NodeId id) {
  const Address start = here();
  block(child(id, 0));
  if (kind(child(id, 2)) == Kind::Empty) return;
  const Address to_end = emit(id, Opcode::Jump);
  catch_from(start);
  scopes_.enter_block();
  if (kind(child(id, 1)) == Kind::Empty) {
    emit(id, Opcode::Pop);
  } else {
    declare(child(id, 1), BindingKind::CatchParameter);
    bind_pattern(child(id, 1), Binding::Initialize);
  }
  block(child(id, 2));
  scopes_.leave_block();
  land(to_end);
}

// The finally block is a subroutine that every way out of the try statement calls.
void Compiler::try_statement(NodeId id) {
  if (kind(child(id, 3)) == Kind::Empty) return try_catch(id);
  scopes_.enter_block();
  const std::uint32_t result = scopes_.new_slot();
  state_.enclosures.push_back({.kind = Kind::Try, .result_slot = result});
  const Address start = here();
  try_catch(id);
  std::vector<Address> calls = std::move(state_.enclosures.back().finally_calls);
  state_.enclosures.pop_back();
  calls.push_back(emit(id, Opcode::EnterFinally));
  const Address to_end = emit(id, Opcode::Jump);

  catch_from(start);
  emit(id, Opcode::Overwrite, result);
  calls.push_back(emit(id, Opcode::EnterFinally));
  emit(id, Opcode::Load, result);
  emit(id, Opcode::Throw);

  land(calls);
  const std::uint32_t return_address = save(id);
  block(child(id, 3));
  emit(id, Opcode::Load, return_address);
  emit(id, Opcode::LeaveFinally);
  land(to_end);
  scopes_.leave_block();
}

void Compiler::jump_statement(NodeId id) {
  const bool is_break = kind(id) == Kind::Break;
  for (Enclosure& enclosure : state_.enclosures | std::views::reverse) {
    if (enclosure.kind == Kind::Try) {
      enclosure.finally_calls.push_back(emit(id, Opcode::EnterFinally));
    } else if (is_break || enclosure.kind != Kind::Switch) {
      (is_break ? enclosure.breaks : enclosure.continues).push_back(emit(id, Opcode::Jump));
      return;
    }
  }
  throw InputError(node(id).position, "syntax error: there is no loop here to leave; use `return`");
}

void Compiler::return_statement(NodeId id) {
  if (state_.is_script)
    refuse(node(id).position, "`return` outside a function", "use `if` and `else`");
  expression(child(id, 0));
  for (Enclosure& enclosure : state_.enclosures | std::views::reverse) {
    if (enclosure.kind != Kind::Try) continue;
    emit(id, Opcode::Overwrite, enclosure.result_slot);
    enclosure.finally_calls.push_back(emit(id, Opcode::EnterFinally));
    emit(id, Opcode::Load, enclosure.result_slot);
  }
  emit(id, Opcode::Return);
}

}  // namespace loopcheck
