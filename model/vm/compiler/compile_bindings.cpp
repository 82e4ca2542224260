// Declarations, variables and patterns.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/text.hpp"
#include "model/vm/compiler/compiler.hpp"

namespace loopcheck {

void Compiler::syntax_error(NodeId id, std::string_view what) const {
  throw InputError(node(id).position, fmt::format("syntax error: {}", what));
}

void Compiler::already_declared(NodeId id) const {
  throw InputError(node(id).position, fmt::format("`{}` is already declared; rename one of the two",
                                                  to_utf8(program_.text(id))));
}

void Compiler::check_name(NodeId id) const {
  if (!state_.is_strict) return;
  constexpr auto kTaken = std::to_array<std::u16string_view>({u"arguments", u"eval", u"implements",
                                                              u"interface", u"package", u"private",
                                                              u"protected", u"public", u"static"});
  if (std::ranges::count(kTaken, program_.text(id)) > 0)
    syntax_error(
        id, fmt::format("strict code cannot declare or assign `{}`", to_utf8(program_.text(id))));
}

void Compiler::hoist_vars(NodeId statement) {
  const Kind form = kind(statement);
  if (form == Kind::Declaration) {
    if (node(statement).op == Op::Var) declare(statement, BindingKind::Var);
  } else if (form == Kind::Case || (is_statement(form) && form != Kind::FunctionDeclaration)) {
    for (const NodeId inner : program_.children(statement)) hoist_vars(inner);
  }
}

void Compiler::declare_lexicals(std::span<const NodeId> statements) {
  for (const NodeId id : statements) {
    if (kind(id) == Kind::Import) declare(id, BindingKind::Const);
    if (kind(id) == Kind::ClassDeclaration) declare(id, BindingKind::Let);
    if (kind(id) == Kind::Declaration && node(id).op != Op::Var)
      declare(id, node(id).op == Op::Let ? BindingKind::Let : BindingKind::Const);
  }
}

void Compiler::define_functions(std::span<const NodeId> statements, bool in_block) {
  for (const NodeId id : statements) {
    if (!in_block || kind(id) != Kind::FunctionDeclaration) continue;
    // Sloppy mode would also assign to the outer name (ECMA-262 Annex B).
    if (!state_.is_strict && !node(id).flags.async && !node(id).flags.generator &&
        scopes_.is_bound(node(id).name)) {
      refuse(node(id).position, "a function in a block that has the name of an outer variable",
             "rename it");
    }
    declare(id, BindingKind::Let);
  }
  for (const NodeId id : statements) {
    if (kind(id) != Kind::FunctionDeclaration) continue;
    function(id, {});
    initialize(id, node(id).name);
  }
}

void Compiler::declare(NodeId pattern, BindingKind binding_kind) {
  switch (kind(pattern)) {
    case Kind::Identifier:
    case Kind::Class:
    case Kind::ClassDeclaration:
    case Kind::FunctionDeclaration: break;
    case Kind::Property: return declare(child(pattern, 1), binding_kind);
    case Kind::Declarator:
    case Kind::Assign: return declare(child(pattern, 0), binding_kind);
    default:
      for (const NodeId part : program_.children(pattern)) declare(part, binding_kind);
      return;
  }
  check_name(pattern);
  const Symbol name = node(pattern).name;
  const bool is_var = binding_kind == BindingKind::Var;
  if (const std::optional<BindingKind> earlier = scopes_.kind_in_this_block(name)) {
    if (!is_var || (*earlier != BindingKind::Var && *earlier != BindingKind::MappedParameter))
      already_declared(pattern);
    return;
  }
  // A `var` with the name of a parameter starts with its value.
  const bool shadows = std::ranges::count(state_.parameter_names, name) > 0;
  if (shadows && !is_var && name != "arguments"_name) already_declared(pattern);
  if (binding_kind == BindingKind::Parameter) state_.parameter_names.push_back(name);
  if (shadows && is_var) {
    load_hidden(pattern, name);
  } else {
    emit(pattern, is_var ? Opcode::PushUndefined : Opcode::PushHole);
  }
  scopes_.bind(name, binding_kind, save(pattern));
}

std::uint32_t Compiler::save(NodeId source) {
  const std::uint32_t slot = scopes_.new_slot();
  emit(source, Opcode::Overwrite, slot);
  return slot;
}

void Compiler::initialize(NodeId source, Symbol name) {
  emit(source, Opcode::Initialize, scopes_.resolve(name).value_or(Variable{}).index);
}

void Compiler::declaration(NodeId id) {
  for (const NodeId declarator : program_.children(id)) {
    const NodeId target = child(declarator, 0);
    const NodeId value = child(declarator, 1);
    if (node(id).op == Op::Var) check_vars(target);
    if (node(id).op == Op::Var && kind(value) == Kind::Empty) continue;
    expression(value, name_for(target));
    bind_element(target, node(id).op == Op::Var ? Binding::Assign : Binding::Initialize);
  }
}

void Compiler::check_vars(NodeId pattern) {
  if (kind(pattern) == Kind::Identifier) {
    const BindingKind nearest = scopes_.resolve(node(pattern).name).value_or(Variable{}).kind;
    if (nearest == BindingKind::Let || nearest == BindingKind::Const) already_declared(pattern);
  }
  const auto parts = program_.children(pattern);
  for (const NodeId part : parts.subspan(kind(pattern) == Kind::Property ? 1 : 0)) {
    check_vars(part);
    if (kind(pattern) == Kind::Assign) break;
  }
}

void Compiler::bind_element(NodeId element, Binding binding, const Steps& fetch) {
  const bool is_wrapped = kind(element) == Kind::Assign || kind(element) == Kind::Spread;
  const NodeId target = is_wrapped ? child(element, 0) : element;
  const bool is_pattern = kind(target) == Kind::Array || kind(target) == Kind::Object;
  constexpr std::uint32_t kOperands = 3;
  reserve_operands(kOperands);
  scopes_.enter_block();
  const Place place = is_pattern ? Place{target} : evaluate_place(target);
  if (fetch) fetch();
  if (kind(element) == Kind::Assign) {
    const Address has_value = emit(element, Opcode::JumpIfDefined);
    expression(child(element, 1), name_for(target));
    land(has_value);
  }
  if (is_pattern) {
    kind(target) == Kind::Array ? bind_array(target, binding) : bind_object(target, binding);
  } else if (binding == Binding::Initialize) {
    initialize(target, node(target).name);
  } else {
    store(place);
    emit(target, Opcode::Pop);
  }
  scopes_.leave_block();
  state_.operands -= kOperands;
}

void Compiler::bind_array(NodeId pattern, Binding binding) {
  emit(pattern, Opcode::OpenIteration);
  const std::uint32_t iteration = save(pattern);
  closing(pattern, iteration, false, [&] {
    for (const NodeId part : program_.children(pattern)) {
      if (kind(part) == Kind::Empty) {
        emit(pattern, Opcode::Load, iteration);
        emit(pattern, Opcode::Skip);
        continue;
      }
      bind_element(part, binding, [&] {
        if (kind(part) == Kind::Spread) emit(part, Opcode::NewArray);
        emit(part, Opcode::Load, iteration);
        if (kind(part) == Kind::Spread) return void(emit(part, Opcode::AppendRest));
        const Address at_end = emit(part, Opcode::Step);
        const Address has_value = emit(part, Opcode::Jump);
        land(at_end);
        emit(part, Opcode::PushUndefined);
        land(has_value);
      });
    }
  });
}

void Compiler::bind_object(NodeId pattern, Binding binding) {
  const auto parts = program_.children(pattern);
  const bool has_rest = !parts.empty() && kind(parts.back()) == Kind::Spread;
  emit(pattern, Opcode::RequireCoercible);
  const std::uint32_t source = save(pattern);
  emit(pattern, has_rest ? Opcode::NewArray : Opcode::PushUndefined);
  const std::uint32_t taken = save(pattern);
  const std::uint32_t key = scopes_.new_slot();
  for (const NodeId part : parts) {
    const bool is_rest = kind(part) == Kind::Spread;
    if (!is_rest) {
      property_key(part);
      emit(part, Opcode::Overwrite, key);
    }
    if (!is_rest && has_rest) {
      emit(part, Opcode::Load, taken);
      emit(part, Opcode::Load, key);
      emit(part, Opcode::Append);
      emit(part, Opcode::Pop);
    }
    bind_element(is_rest ? part : child(part, 1), binding, [&] {
      emit(part, Opcode::Load, source);
      emit(part, Opcode::Load, is_rest ? taken : key);
      emit(part, is_rest ? Opcode::CopyRest : Opcode::GetIndex);
    });
  }
}

void Compiler::load_hidden(NodeId source, Symbol name) {
  const std::optional<Variable> variable = scopes_.resolve(name);
  if (!variable)
    syntax_error(source,
                 fmt::format("there is no `{}` here", to_utf8(program_.symbols.text(name))));
  emit(source, variable->captured ? Opcode::LoadCaptured : Opcode::Load, variable->index);
}

void Compiler::load_variable(NodeId id, Opcode if_global) {
  const Symbol name = node(id).name;
  if (name == "super"_name) syntax_error(id, "`super` has to be called, or have a property read");
  if (scopes_.is_bound(name) || name == "new.target"_name || program_.text(id).starts_with(u'#')) {
    load_hidden(id, name);
    if (name == "this"_name && !state_.is_strict) emit(id, Opcode::CoerceThis);
    return;
  }
  if (name == "this"_name || name == "arguments"_name)
    refuse(node(id).position, "`" + to_utf8(program_.text(id)) + "` outside a function",
           "use a variable");
  out_.host_uses.push_back({id});
  emit(id, if_global, name);
}

void Compiler::store_variable(NodeId id) {
  check_name(id);
  const Symbol name = node(id).name;
  const std::optional<Variable> variable = scopes_.resolve(name);
  if (!variable) {
    out_.assigned_names.push_back(name);
    out_.host_uses.push_back({id});
    emit(id, Opcode::StoreGlobal, name);
  } else if (variable->kind == BindingKind::MappedParameter) {
    refuse(node(id).position, "assigning to a parameter beside `arguments`, outside strict code",
           "use a new variable");
  } else if (variable->kind == BindingKind::Const ||
             (variable->kind == BindingKind::OwnName && state_.is_strict)) {
    load_hidden(id, name);
    emit(id, Opcode::RejectConstantStore);
  } else if (variable->kind != BindingKind::OwnName) {
    emit(id, variable->captured ? Opcode::StoreCaptured : Opcode::Store, variable->index);
  }
}

void Compiler::import_statement(NodeId id) {
  if (out_.entry != Entry::Module) {
    throw InputError(node(id).position,
                     "`import` needs an ES module; name the file .mjs, or use require");
  }
  out_.host_uses.push_back({id});
  emit(id, Opcode::Import, node(id).name);
  for (const NodeId binding : program_.children(id)) {
    const Symbol exported = node(child(binding, 0)).name;
    emit(binding, Opcode::Duplicate);
    if (exported != "default"_name) emit(binding, Opcode::GetMember, exported);
    bind_element(child(binding, 1), Binding::Initialize);
  }
  emit(id, Opcode::Pop);
}

}  // namespace loopcheck
