#include <algorithm>
#include <ranges>

#include "model/vm/compiler/compiler.hpp"

namespace loopcheck {

void Compiler::statement(NodeId id) {
  switch (kind(id)) {
    case Kind::Block: return block(id);
    case Kind::Declaration: return declaration(id);
    case Kind::If: return if_statement(id);
    case Kind::For: return for_statement(id);
    case Kind::ForIn:
    case Kind::ForOf: return for_each_statement(id);
    case Kind::Labelled: return labelled_statement(id);
    case Kind::ClassDeclaration: class_definition(id, {}); return initialize(id, node(id).name);
    case Kind::While:
    case Kind::DoWhile: return while_statement(id);
    case Kind::Switch: return switch_statement(id);
    case Kind::Try:
      if (kind(child(id, 3)) == Kind::Empty) return try_catch(id);
      return protect(id, [this, id] { try_catch(id); }, [this, id] { block(child(id, 3)); });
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
  scopes_.enter_block();
  block_contents(id);
  scopes_.leave_block();
}

void Compiler::block_contents(NodeId id) {
  const auto statements = program_.children(id);
  declare_lexicals(statements);
  define_functions(statements, true);
  for (const NodeId inner : statements) statement(inner);
}

void Compiler::labelled_statement(NodeId id) {
  const Symbol label = node(id).name;
  const Kind inner = kind(child(id, 0));
  if (std::ranges::any_of(state_.enclosures, [&](const Enclosure& outer) {
        return std::ranges::count(outer.labels, label) > 0;
      }))
    already_declared(id);
  state_.labels.push_back(label);
  if (inner != Kind::Labelled && (inner < Kind::For || inner > Kind::DoWhile))
    state_.labels.clear();
  state_.enclosures.push_back({Kind::Labelled, {label}});
  statement(child(id, 0));
  land(state_.enclosures.back().breaks);
  state_.enclosures.pop_back();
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

std::vector<Compiler::Address> Compiler::loop_body(NodeId body, std::vector<Symbol> labels) {
  state_.enclosures.push_back({Kind::While, std::move(labels)});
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
  const std::vector<Address> breaks = loop_body(child(id, 3), std::exchange(state_.labels, {}));
  renew_variables();
  expression(child(id, 2));
  emit(id, Opcode::Pop);
  emit(id, Opcode::Jump, top);
  land(exits);
  land(breaks);
  scopes_.leave_block();
}

void Compiler::while_statement(NodeId id) {
  const bool tests_first = kind(id) == Kind::While;
  const Address to_test = emit(id, Opcode::Jump, here() + 1);
  const Address top = here();
  const std::vector<Address> breaks =
      loop_body(child(id, tests_first ? 1 : 0), std::exchange(state_.labels, {}));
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
    bind_element(child(id, 1), Binding::Initialize);
  }
  block_contents(child(id, 2));
  scopes_.leave_block();
  land(to_end);
}

// The cleanup is a subroutine that every way out calls.
void Compiler::protect(NodeId id, const Steps& body, const Steps& cleanup,
                       const Steps& after_throw) {
  scopes_.enter_block();
  const std::uint32_t result = scopes_.new_slot();
  state_.enclosures.push_back({.kind = Kind::Try, .result_slot = result});
  const Address start = here();
  body();
  std::vector<Address> calls = std::move(state_.enclosures.back().finally_calls);
  state_.enclosures.pop_back();
  calls.push_back(emit(id, Opcode::EnterFinally));
  const Address to_end = emit(id, Opcode::Jump);

  catch_from(start);
  emit(id, Opcode::Overwrite, result);
  after_throw ? after_throw() : calls.push_back(emit(id, Opcode::EnterFinally));
  emit(id, Opcode::Load, result);
  emit(id, Opcode::Throw);

  land(calls);
  const std::uint32_t return_address = save(id);
  cleanup();
  emit(id, Opcode::Load, return_address);
  emit(id, Opcode::LeaveFinally);
  land(to_end);
  scopes_.leave_block();
}

void Compiler::jump_statement(NodeId id) {
  const bool is_break = kind(id) == Kind::Break;
  const Symbol label = node(id).name;
  for (Enclosure& enclosure : state_.enclosures | std::views::reverse) {
    const bool is_named = label == Symbol{} ? enclosure.kind != Kind::Labelled
                                            : std::ranges::count(enclosure.labels, label) > 0;
    if (enclosure.kind == Kind::Try) {
      enclosure.finally_calls.push_back(emit(id, Opcode::EnterFinally));
    } else if (is_named && (is_break || enclosure.kind == Kind::While)) {
      (is_break ? enclosure.breaks : enclosure.continues).push_back(emit(id, Opcode::Jump));
      return;
    }
  }
  syntax_error(id, label == Symbol{} ? "there is no loop here to leave; use `return`"
                                     : "no loop around this has that label");
}

void Compiler::return_statement(NodeId id) {
  if (state_.is_script)
    refuse(node(id).position, "`return` outside a function", "use `if` and `else`");
  expression(child(id, 0));
  if (state_.code->is_async && state_.code->is_generator && kind(child(id, 0)) != Kind::Empty)
    await(id, Rule::AsyncGenerator);
  leave_function(id);
}

void Compiler::leave_function(NodeId id) {
  for (Enclosure& enclosure : state_.enclosures | std::views::reverse) {
    if (enclosure.kind != Kind::Try) continue;
    emit(id, Opcode::Overwrite, enclosure.result_slot);
    enclosure.finally_calls.push_back(emit(id, Opcode::EnterFinally));
    emit(id, Opcode::Load, enclosure.result_slot);
  }
  emit(id, Opcode::Return);
}

}  // namespace loopcheck
