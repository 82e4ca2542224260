// The script, functions and their parameters, and classes.
#include <algorithm>
#include <utility>

#include "model/text.hpp"
#include "model/vm/compiler/compiler.hpp"

namespace loopcheck {
namespace {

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

}  // namespace

Executable compile_unit(const Program& program, Entry entry) {
  return Compiler(program, entry).compile();
}

Compiler::Compiler(const Program& program, Entry entry)
    : program_(program), scopes_(program.symbols) {
  out_.program = &program;
  out_.entry = entry;
  out_.code.reserve(program.capacity() * 2);
  out_.functions.reserve(program.capacity() / 8);
  state_.is_strict = entry == Entry::Module;
  for (NodeId id = 0; id < program.capacity(); ++id) {
    const Symbol name = node(id).name;
    out_.has_positions |= node(id).position.line != 0;
    if (name != "arguments"_name && name != "super"_name && name != "new.target"_name) continue;
    (name == "arguments"_name ? uses_arguments_ : uses_super_) |= kind(id) == Kind::Identifier;
  }
}

void Compiler::function_code(FunctionCode code, const Steps& body) {
  const auto index = static_cast<std::uint32_t>(out_.functions.size());
  out_.functions.emplace_back();
  // A function's instructions follow the one that makes its closure, which jumps over them.
  if (index != 0) emit(code.node, Opcode::NewClosure, index);
  FunctionState outer = std::exchange(
      state_, {.code = &code, .is_script = index == 0, .is_strict = state_.is_strict});
  if (node(code.node).flags.arrow) {
    state_.home = outer.home;
    state_.may_call_super = outer.may_call_super;
  }
  scopes_.enter_function();
  code.start = here();
  body();
  emit(code.node, Opcode::Return);
  code.end = here();
  code.is_strict = state_.is_strict;
  constexpr std::uint32_t kOperandsOfAStatement = 6;
  code.operand_count = state_.most_operands + kOperandsOfAStatement;
  scopes_.leave_function(code, out_.captures);
  state_ = std::move(outer);
  out_.functions[index] = code;
}

Executable Compiler::compile() && {
  // A position is that of the instruction before the next, so the script does not start at 0.
  emit(program_.root, Opcode::PushUndefined);
  function_code({.node = program_.root}, [&] {
    state_.is_strict |= has_strict_directive(program_, program_.root);
    function_body(program_.root);
  });
  return std::move(out_);
}

void Compiler::function(NodeId id, Symbol name, Role role) {
  const Node& definition = node(id);
  const auto list = program_.children(child(id, 0));
  const auto is_optional = [&](NodeId parameter) {
    return kind(parameter) == Kind::Assign || kind(parameter) == Kind::Spread;
  };
  const NodeFlags flags = definition.flags;
  const FunctionCode code{
      .node = id,
      .name = definition.name == Symbol{} ? name : definition.name,
      .is_async = flags.async,
      .is_generator = flags.generator,
      .is_constructor =
          role.is_class || !(flags.async || flags.generator || flags.arrow || flags.method),
      .is_class = role.is_class,
      .is_derived = role.is_derived,
      .has_rest = !list.empty() && kind(list.back()) == Kind::Spread,
      .parameter_count = static_cast<std::uint32_t>(list.size()),
      .length = static_cast<std::uint32_t>(std::ranges::find_if(list, is_optional) - list.begin())};
  function_code(code, [this, id, &role] { function_steps(id, role); });
}

void Compiler::function_steps(NodeId id, Role role) {
  const Node& definition = node(id);
  const auto list = program_.children(child(id, 0));
  const bool is_simple = std::ranges::all_of(
      list, [&](NodeId parameter) { return kind(parameter) == Kind::Identifier; });
  if (has_strict_directive(program_, child(id, 1))) {
    if (!is_simple) syntax_error(id, "\"use strict\" needs a function with plain parameters");
    state_.is_strict = true;
  }
  if (definition.name != Symbol{}) check_name(id);
  for (std::size_t count = 0; count < list.size(); ++count) scopes_.new_slot();
  if (definition.kind == Kind::Function && definition.name != Symbol{})
    scopes_.bind(definition.name, BindingKind::OwnName, kCalleeSlot);
  if (!definition.flags.arrow) {
    if (uses_arguments_) bind_arguments(id, is_simple);
    bind_receiver(id, role);
  }
  scopes_.enter_block();
  parameters(list, is_simple);
  if (definition.flags.generator) {
    emit(id, Opcode::StartGenerator);
    emit(id, Opcode::Pop);
    emit(id, Opcode::Pop);
  }
  // Closures among the defaults do not see the body's variables.
  if (!is_simple) scopes_.enter_block();
  if (kind(child(id, 1)) == Kind::Block) {
    function_body(child(id, 1));
  } else {
    expression(child(id, 1));
  }
  if (!is_simple) scopes_.leave_block();
  scopes_.leave_block();
}

void Compiler::bind_receiver(NodeId id, Role role) {
  scopes_.bind("this"_name, BindingKind::Const, kThisSlot);
  state_.home = role.home;
  state_.may_call_super = role.is_derived;
  if (role.is_class) scopes_.bind("%callee"_name, BindingKind::Const, kCalleeSlot);
  if (uses_super_ || role.is_derived) {
    emit(id, Opcode::PushNewTarget);
    scopes_.bind("new.target"_name, BindingKind::Const, save(id));
  }
  if (!role.is_class || role.is_derived) return;
  load_hidden(id, "this"_name);
  load_hidden(id, "%callee"_name);
  emit(id, Opcode::InitializeElements);
  emit(id, Opcode::Pop);
}

void Compiler::bind_arguments(NodeId id, bool has_simple_parameters) {
  const auto mentions = [&](const auto& self, NodeId part) -> bool {
    if (kind(part) == Kind::Identifier) return node(part).name == "arguments"_name;
    const bool has_its_own = (kind(part) == Kind::Function && !node(part).flags.arrow) ||
                             kind(part) == Kind::FunctionDeclaration;
    return (part == id || !has_its_own) &&
           std::ranges::any_of(program_.children(part),
                               [&](NodeId inner) { return self(self, inner); });
  };
  if (!mentions(mentions, id)) return;
  state_.code->has_arguments = true;
  state_.code->maps_arguments =
      has_simple_parameters && !state_.is_strict && state_.code->parameter_count > 0;
  scopes_.bind("arguments"_name, BindingKind::Var, save(id));
  state_.parameter_names.push_back("arguments"_name);
}

void Compiler::parameters(std::span<const NodeId> patterns, bool are_simple) {
  for (std::uint32_t index = 0; index < patterns.size() && are_simple; ++index) {
    const Symbol name = node(patterns[index]).name;
    check_name(patterns[index]);
    if (scopes_.kind_in_this_block(name)) already_declared(patterns[index]);
    scopes_.bind(name,
                 state_.code->maps_arguments ? BindingKind::MappedParameter : BindingKind::Var,
                 kFirstParameterSlot + index);
  }
  if (are_simple) return;
  for (const NodeId pattern : patterns) declare(pattern, BindingKind::Parameter);
  state_.in_parameters = true;
  for (std::uint32_t index = 0; index < patterns.size(); ++index) {
    emit(patterns[index], Opcode::Load, kFirstParameterSlot + index);
    bind_element(patterns[index], Binding::Initialize);
  }
  state_.in_parameters = false;
}

void Compiler::function_body(NodeId id) {
  const auto statements = program_.children(id);
  for (const NodeId inner : statements) {
    if (kind(inner) == Kind::FunctionDeclaration) declare(inner, BindingKind::Var);
    hoist_vars(inner);
  }
  declare_lexicals(statements);
  state_.parameter_names.clear();
  define_functions(statements, false);
  for (const NodeId inner : statements) {
    if (kind(inner) == Kind::Import) import_statement(inner);
  }
  for (const NodeId inner : statements) statement(inner);
  emit(id, Opcode::PushUndefined);
}

void Compiler::class_definition(NodeId id, Symbol name) {
  const bool was_strict = std::exchange(state_.is_strict, true);
  const auto members = program_.children(id).subspan(1);
  const bool has_own_name = node(id).name != Symbol{};
  scopes_.enter_block();
  const auto declare_hidden = [&](Symbol hidden) {
    emit(id, Opcode::PushHole);
    scopes_.bind(hidden, BindingKind::Const, save(id));
  };
  if (has_own_name) declare(id, BindingKind::Const);
  declare_hidden("%class"_name);
  declare_hidden("%prototype"_name);
  NodeId constructor = Program::kEmpty;
  for (const NodeId member : members) {
    const Node& key = node(child(member, 0));
    const NodeFlags flags = node(member).flags;
    if (is_private(member) && !scopes_.kind_in_this_block(key.name)) {
      emit(member, Opcode::NewPrivateName, key.name);
      scopes_.bind(key.name, BindingKind::Const, save(member));
    } else if (is_private(member) && !node(child(member, 1)).flags.getter &&
               !node(child(member, 1)).flags.setter) {
      already_declared(child(member, 0));
    }
    if (flags.computed || flags.is_static || key.name != "constructor"_name) continue;
    const NodeFlags form = node(child(member, 1)).flags;
    if (constructor != Program::kEmpty || flags.field || form.async || form.generator ||
        form.getter || form.setter)
      syntax_error(member, "a class has at most one constructor, which is a plain method");
    constructor = member;
  }

  const Role role{"%prototype"_name, true, kind(child(id, 0)) != Kind::Empty};
  if (role.is_derived) {
    expression(child(id, 0));
  } else {
    emit(id, Opcode::PushHole);
  }
  if (has_own_name) name = node(id).name;
  constructor == Program::kEmpty ? default_constructor(id, name, role)
                                 : function(child(constructor, 1), name, role);
  emit(id, Opcode::MakeClass);
  initialize(id, "%prototype"_name);
  emit(id, Opcode::Duplicate);
  initialize(id, "%class"_name);
  for (const NodeId member : members) {
    if (member != constructor) class_member(member);
  }
  if (has_own_name) {
    emit(id, Opcode::Duplicate);
    initialize(id, name);
  }
  emit(id, Opcode::Duplicate);
  emit(id, Opcode::InitializeElements, 1);
  scopes_.leave_block();
  state_.is_strict = was_strict;
}

void Compiler::default_constructor(NodeId id, Symbol name, Role role) {
  const FunctionCode code{.node = id,
                          .name = name,
                          .is_constructor = true,
                          .is_class = true,
                          .is_derived = role.is_derived,
                          .has_rest = true,
                          .parameter_count = 1};
  function_code(code, [&] {
    const std::uint32_t arguments = scopes_.new_slot();
    bind_receiver(id, role);
    if (!role.is_derived) return void(emit(id, Opcode::PushUndefined));
    super_call(id, [&] { emit(id, Opcode::Load, arguments); });
  });
}

void Compiler::super_call(NodeId id, const Steps& arguments) {
  if (!state_.may_call_super)
    syntax_error(id, "`super()` belongs in the constructor of a class that extends another");
  load_hidden(id, "%callee"_name);
  emit(id, Opcode::PrototypeOf);
  load_hidden(id, "new.target"_name);
  arguments();
  emit(id, Opcode::ConstructSpread);
  const Variable self = scopes_.resolve("this"_name).value_or(Variable{});
  emit(id, self.captured ? Opcode::BindCapturedThis : Opcode::BindThis, self.index);
  load_hidden(id, "%callee"_name);
  emit(id, Opcode::InitializeElements);
}

void Compiler::class_member(NodeId member) {
  const NodeFlags flags = node(member).flags;
  const NodeId value = child(member, 1);
  const Role role{flags.is_static ? "%class"_name : "%prototype"_name};
  const bool is_block = kind(child(member, 0)) == Kind::Empty;
  const bool is_element = flags.field || is_block || is_private(member);
  load_hidden(member, is_element ? "%class"_name : role.home);
  if (is_block) emit(member, Opcode::PushString, "%class"_name);
  const Symbol name = is_block ? Symbol{} : property_key(member);
  Definition how = definition_of(member);
  how.is_hidden = true;
  if (flags.field || is_block)
    how = {.names_function = flags.field && how.names_function, .is_field = true};
  how.is_static = flags.is_static;
  if (flags.field) {
    function_code({.node = member}, [&] {
      bind_receiver(member, role);
      expression(value, name);
    });
  } else {
    function(value, name, role);
  }
  emit(member, is_element ? Opcode::AddElement : Opcode::Define, how.bits());
  emit(member, Opcode::Pop);
}

// The target is looked up when the click comes, by which time the script has defined it.
void Compiler::click(NodeId id) {
  out_.host_uses.push_back({id});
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
