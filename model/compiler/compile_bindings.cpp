#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/compiler/compiler.hpp"
#include "model/runtime/builtins.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

BindingKind binding_kind_of(Op keyword) {
  if (keyword == Op::Var) return BindingKind::Var;
  return keyword == Op::Let ? BindingKind::Let : BindingKind::Const;
}

bool has_strict_directive(const Program& program, NodeId body) {
  if (program[body].kind != Kind::Block) return false;
  for (const NodeId statement : program.children(body)) {
    if (program[statement].kind == Kind::Click) continue;
    if (program[statement].kind != Kind::ExpressionStatement) break;
    const Node& directive = program[program.child(statement, 0)];
    if (directive.kind != Kind::String) break;
    if (directive.name == "use strict"_name) return true;
  }
  return false;
}

[[noreturn]] void already_declared(const Program& program, NodeId id) {
  throw InputError(
      program[id].position,
      fmt::format("`{}` is already declared; rename one of the two", to_utf8(program.text(id))));
}

}  // namespace

Executable compile(const Program& program, Entry entry) {
  return Compiler(program, entry).compile();
}

Compiler::Compiler(const Program& program, Entry entry)
    : program_(program), scopes_(program.symbols) {
  out_.program = &program;
  out_.entry = entry;
  out_.code.reserve(program.capacity() * 2);
  out_.functions.reserve(program.capacity() / 8);
  state_.is_strict = entry == Entry::Module;
}

template <class Body>
void Compiler::function_code(FunctionCode code, Body body) {
  const auto index = static_cast<std::uint32_t>(out_.functions.size());
  out_.functions.emplace_back();
  // A function's instructions follow the one that makes its closure, which jumps over them.
  if (index != 0) emit(code.node, Opcode::NewClosure, index);
  FunctionState outer = std::exchange(
      state_, {.is_script = index == 0, .is_async = code.is_async, .is_strict = state_.is_strict});
  scopes_.enter_function();
  code.start = here();
  body();
  emit(code.node, Opcode::Return);
  code.end = here();
  constexpr std::uint32_t kOperandsOfAStatement = 4;
  code.operand_count = state_.most_operands + kOperandsOfAStatement;
  scopes_.leave_function(code, out_.captures);
  state_ = std::move(outer);
  out_.functions[index] = code;
}

Executable Compiler::compile() && {
  function_code({.node = program_.root}, [&] {
    state_.is_strict |= has_strict_directive(program_, program_.root);
    function_body(program_.root);
  });
  return std::move(out_);
}

void Compiler::function(NodeId id, Symbol name) {
  const Node& definition = node(id);
  const auto list = program_.children(child(id, 0));
  const FunctionCode code{.node = id,
                          .name = definition.name == Symbol{} ? name : definition.name,
                          .is_async = definition.flags.async,
                          .has_rest = !list.empty() && kind(list.back()) == Kind::Spread,
                          .parameter_count = static_cast<std::uint32_t>(list.size())};
  function_code(code, [&] {
    state_.is_strict |= has_strict_directive(program_, child(id, 1));
    if (!definition.flags.arrow) scopes_.bind("this"_name, BindingKind::Const, kThisSlot);
    if (definition.kind == Kind::Function && definition.name != Symbol{}) {
      scopes_.bind(definition.name, BindingKind::Const, kCalleeSlot);
    }
    scopes_.enter_block();
    parameters(child(id, 0));
    if (kind(child(id, 1)) == Kind::Block) {
      function_body(child(id, 1));
    } else {
      expression(child(id, 1));
    }
    scopes_.leave_block();
  });
}

void Compiler::function_body(NodeId id) {
  const auto statements = program_.children(id);
  for (const NodeId inner : statements) {
    if (kind(inner) == Kind::FunctionDeclaration) declare(inner, BindingKind::Var);
    hoist_vars(inner);
  }
  declare_lexicals(statements);
  define_functions(statements, false);
  for (const NodeId inner : statements) {
    if (kind(inner) == Kind::Import) import_statement(inner);
  }
  for (const NodeId inner : statements) statement(inner);
  emit(id, Opcode::PushUndefined);
}

void Compiler::parameters(NodeId list) {
  const auto patterns = program_.children(list);
  for (const NodeId pattern : patterns) {
    const std::uint32_t slot = scopes_.new_slot();
    if (kind(pattern) != Kind::Identifier) continue;
    if (scopes_.kind_in_this_block(node(pattern).name)) already_declared(program_, pattern);
    scopes_.bind(node(pattern).name, BindingKind::Var, slot);
  }
  for (const NodeId pattern : patterns) declare(pattern, BindingKind::Var);
  for (std::uint32_t index = 0; index < patterns.size(); ++index) {
    if (kind(patterns[index]) == Kind::Identifier) continue;
    emit(patterns[index], Opcode::Load, kFirstParameterSlot + index);
    bind_element(patterns[index], Binding::Initialize);
  }
}

void Compiler::hoist_vars(NodeId statement) {
  if (kind(statement) == Kind::Declaration) {
    if (node(statement).op == Op::Var) declare(statement, BindingKind::Var);
  } else if (kind(statement) == Kind::Case ||
             (is_statement(kind(statement)) && kind(statement) != Kind::FunctionDeclaration)) {
    for (const NodeId inner : program_.children(statement)) hoist_vars(inner);
  }
}

void Compiler::declare_lexicals(std::span<const NodeId> statements) {
  for (const NodeId id : statements) {
    if (kind(id) == Kind::Import) declare(id, BindingKind::Const);
    if (kind(id) == Kind::Declaration && node(id).op != Op::Var)
      declare(id, binding_kind_of(node(id).op));
  }
}

void Compiler::define_functions(std::span<const NodeId> statements, bool in_block) {
  for (const NodeId id : statements) {
    if (!in_block || kind(id) != Kind::FunctionDeclaration) continue;
    // Sloppy mode would also assign to the outer name (ECMA-262 Annex B).
    if (!state_.is_strict && scopes_.is_bound(node(id).name)) {
      refuse(node(id).position, "a function in a block that has the name of an outer variable",
             "rename it");
    }
    declare(id, BindingKind::Let);
  }
  for (const NodeId id : statements) {
    if (kind(id) != Kind::FunctionDeclaration) continue;
    function(id, {});
    bind_pattern(id, Binding::Initialize);
  }
}

void Compiler::declare(NodeId pattern, BindingKind binding_kind) {
  switch (kind(pattern)) {
    case Kind::Identifier:
    case Kind::FunctionDeclaration: break;
    case Kind::Property: return declare(child(pattern, 1), binding_kind);
    case Kind::Declarator:
    case Kind::Assign: return declare(child(pattern, 0), binding_kind);
    default:
      for (const NodeId part : program_.children(pattern)) declare(part, binding_kind);
      return;
  }
  if (const std::optional<BindingKind> earlier = scopes_.kind_in_this_block(node(pattern).name)) {
    if (*earlier != BindingKind::Var || binding_kind != BindingKind::Var)
      already_declared(program_, pattern);
    return;
  }
  emit(pattern, binding_kind == BindingKind::Var ? Opcode::PushUndefined : Opcode::PushHole);
  scopes_.bind(node(pattern).name, binding_kind, save(pattern));
}

std::uint32_t Compiler::save(NodeId source) {
  const std::uint32_t slot = scopes_.new_slot();
  emit(source, Opcode::Overwrite, slot);
  return slot;
}

void Compiler::declaration(NodeId id) {
  for (const NodeId declarator : program_.children(id)) {
    const NodeId target = child(declarator, 0);
    const NodeId value = child(declarator, 1);
    if (node(id).op == Op::Var && kind(target) == Kind::Identifier) {
      const BindingKind nearest = scopes_.resolve(node(target).name).value_or(Variable{}).kind;
      if (nearest == BindingKind::Let || nearest == BindingKind::Const)
        already_declared(program_, target);
      if (kind(value) == Kind::Empty) continue;
    }
    expression(value, node(target).name);
    bind_pattern(target, Binding::Initialize);
  }
}

void Compiler::bind_element(NodeId element, Binding binding) {
  if (kind(element) == Kind::Assign) {
    const Address has_value = emit(element, Opcode::JumpIfDefined);
    expression(child(element, 1), node(child(element, 0)).name);
    land(has_value);
  }
  const bool is_wrapped = kind(element) == Kind::Assign || kind(element) == Kind::Spread;
  bind_pattern(is_wrapped ? child(element, 0) : element, binding);
}

void Compiler::bind_pattern(NodeId pattern, Binding binding) {
  const auto parts = program_.children(pattern);
  reserve_operands(1);
  if (kind(pattern) == Kind::Array) {
    emit(pattern, Opcode::ToList);
    for (std::uint32_t index = 0; index < parts.size(); ++index) {
      if (kind(parts[index]) == Kind::Empty) continue;
      emit(parts[index], kind(parts[index]) == Kind::Spread ? Opcode::RestFrom : Opcode::Element,
           index);
      bind_element(parts[index], binding);
    }
    emit(pattern, Opcode::Pop);
  } else if (kind(pattern) == Kind::Object) {
    for (const NodeId property : parts) {
      emit(property, Opcode::Duplicate);
      expression(child(property, 0));
      emit(property, Opcode::GetIndex);
      bind_element(child(property, 1), binding);
    }
    emit(pattern, Opcode::Pop);
  } else if (binding == Binding::Initialize) {
    emit(pattern, Opcode::Initialize,
         scopes_.resolve(node(pattern).name).value_or(Variable{}).index);
  } else {
    scopes_.enter_block();
    store(evaluate_place(pattern));
    scopes_.leave_block();
    emit(pattern, Opcode::Pop);
  }
  --state_.operands;
}

void Compiler::load_variable(NodeId id) {
  const Symbol name = node(id).name;
  if (const std::optional<Variable> variable = scopes_.resolve(name)) {
    emit(id, variable->captured ? Opcode::LoadCaptured : Opcode::Load, variable->index);
    if (name == "this"_name && !state_.is_strict) emit(id, Opcode::RequireReceiver);
  } else {
    use_global(id);
    emit(id, Opcode::LoadGlobal, name);
  }
}

void Compiler::store_variable(NodeId id, Symbol name) {
  const std::optional<Variable> variable = scopes_.resolve(name);
  if (!variable) {
    if (find_setter(Class::Global, name) == nullptr) {
      refuse(node(id).position,
             fmt::format("assigning to the global `{}`", to_utf8(program_.text(id))),
             "declare a variable with let");
    }
    use_global(id);
    emit(id, Opcode::StoreGlobal, name);
  } else if (variable->kind == BindingKind::Const) {
    emit(id, Opcode::RejectConstantStore);
  } else {
    emit(id, variable->captured ? Opcode::StoreCaptured : Opcode::Store, variable->index);
  }
}

void Compiler::use_global(NodeId id) {
  const Node& use = node(id);
  const Builtin* global = find_builtin(Class::Global, use.name);
  if (global == nullptr) {
    if (use.name == "this"_name)
      refuse(use.position, "`this` outside a function", "use a variable");
    if (use.name == "arguments"_name) refuse(use.position, "`arguments`", "use a rest parameter");
    throw InputError(use.position,
                     fmt::format("unknown global `{}`; declare it, or see docs/language.md for the "
                                 "globals that loopcheck has",
                                 to_utf8(program_.text(id))));
  }
  if (out_.entry == Entry::Module &&
      (use.name == "require"_name || use.name == "__filename"_name)) {
    throw InputError(use.position,
                     fmt::format("an ES module has no `{}`; use import, or name the file .js",
                                 to_utf8(program_.text(id))));
  }
  if (global->profiles != kEverywhere) out_.api_uses.push_back({id, global->profiles});
}

// Catches `Math.random` or `process.exit` even where it is never reached.
void Compiler::check_static_member(NodeId id) {
  const Node& object = node(child(id, 0));
  if (object.kind != Kind::Identifier || scopes_.is_bound(object.name)) return;
  const Builtin* global = find_builtin(Class::Global, object.name);
  if (global == nullptr || global->members == Class::None) return;
  const Builtin* member = find_builtin(global->members, node(id).name);
  if (member == nullptr && find_setter(global->members, node(id).name) == nullptr) {
    refuse(node(id).position,
           fmt::format("`{}.{}`", to_utf8(program_.text(child(id, 0))), to_utf8(program_.text(id))),
           kSeeTheManual);
  }
  if (member != nullptr && member->profiles != kEverywhere)
    out_.api_uses.push_back({id, member->profiles});
}

void Compiler::import_statement(NodeId id) {
  if (out_.entry != Entry::Module) {
    throw InputError(node(id).position,
                     "`import` needs an ES module; name the file .mjs, or use require");
  }
  out_.api_uses.push_back({id, kInNode});
  emit(id, Opcode::Import, node(id).name);
  for (const NodeId binding : program_.children(id)) {
    const Symbol exported = node(child(binding, 0)).name;
    emit(binding, Opcode::Duplicate);
    if (exported != "default"_name) emit(binding, Opcode::GetMember, exported);
    bind_pattern(child(binding, 1), Binding::Initialize);
  }
  emit(id, Opcode::Pop);
}

// The target is looked up when the click comes, by which time the script has defined it.
void Compiler::click(NodeId id) {
  out_.api_uses.push_back({id, kInBrowser});
  const NodeId target = child(id, 0);
  function_code({.node = id}, [&] {
    if (node(target).name == "body"_name && !scopes_.is_bound("body"_name)) {
      emit(target, Opcode::LoadGlobal, "document"_name);
      emit(target, Opcode::GetMember, "body"_name);
    } else {
      expression(target);
    }
  });
  emit(id, Opcode::ExpectClick);
}

}  // namespace loopcheck
