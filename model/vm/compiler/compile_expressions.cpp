#include <algorithm>
#include <utility>

#include "model/vm/compiler/compiler.hpp"

namespace loopcheck {

void Compiler::expression(NodeId id, Symbol name) {
  // Arguments pile up on the stack; anything else holds at most five values at a time.
  const bool piles_up = kind(id) == Kind::Call || kind(id) == Kind::New;
  const std::uint32_t operands = 5 + (piles_up ? node(id).child_count : 0);
  reserve_operands(operands);
  switch (kind(id)) {
    case Kind::Number: emit(id, Opcode::PushNumber); break;
    case Kind::String: emit(id, Opcode::PushString, node(id).name); break;
    case Kind::Template: template_literal(id); break;
    case Kind::True: emit(id, Opcode::PushBoolean, 1); break;
    case Kind::False: emit(id, Opcode::PushBoolean, 0); break;
    case Kind::Null: emit(id, Opcode::PushNull); break;
    case Kind::Identifier: load_variable(id); break;
    case Kind::Array: array_of(id, program_.children(id)); break;
    case Kind::Object: object_literal(id); break;
    case Kind::Function: function(id, name); break;
    case Kind::Unary: unary(id); break;
    case Kind::Update: update(id); break;
    case Kind::Binary: binary(id); break;
    case Kind::Assign: assignment(id); break;
    case Kind::Conditional: conditional(id); break;
    case Kind::Call:
    case Kind::New: call(id); break;
    case Kind::Member:
    case Kind::Index: access(id, false); break;
    case Kind::Chain: chain(id); break;
    case Kind::Await:
      expression(child(id, 0));
      await(id, Rule::AwaitCost);
      break;
    case Kind::Yield: yield(id); break;
    case Kind::Class: class_definition(id, name); break;
    default: emit(id, Opcode::PushUndefined); break;
  }
  state_.operands -= operands;
}

void Compiler::template_literal(NodeId id) {
  expression(child(id, 0));
  for (const NodeId part : program_.children(id).subspan(1)) {
    expression(part);
    emit(part, Opcode::Stringify);
    emit(part, Opcode::Binary, Op::Add);
  }
}

void Compiler::array_of(NodeId id, std::span<const NodeId> elements) {
  emit(id, Opcode::NewArray);
  for (const NodeId element : elements) {
    const bool spreads = kind(element) == Kind::Spread;
    if (kind(element) == Kind::Empty) {
      emit(id, Opcode::PushHole);
    } else {
      expression(spreads ? child(element, 0) : element);
    }
    if (spreads) emit(element, Opcode::OpenIteration);
    emit(element, spreads ? Opcode::AppendRest : Opcode::Append);
  }
}

void Compiler::object_literal(NodeId id) {
  scopes_.enter_block();
  emit(id, Opcode::NewObject);
  if (uses_super_) {
    emit(id, Opcode::Duplicate);
    scopes_.bind("%object"_name, BindingKind::Const, save(id));
  }
  bool has_prototype = false;
  for (const NodeId property : program_.children(id)) {
    if (kind(property) == Kind::Spread) {
      expression(child(property, 0));
      emit(property, Opcode::DefineAll);
      continue;
    }
    const NodeId value = child(property, 1);
    if (!node(property).flags.computed && node(child(property, 0)).name == "__proto__"_name &&
        !node(value).flags.method) {
      if (std::exchange(has_prototype, true)) already_declared(child(property, 0));
      expression(value);
      emit(property, Opcode::SetPrototype);
      continue;
    }
    const Symbol name = property_key(property);
    node(value).flags.method ? function(value, name, {"%object"_name}) : expression(value, name);
    emit(property, Opcode::Define, definition_of(property).bits());
  }
  scopes_.leave_block();
}

Symbol Compiler::property_key(NodeId property) {
  expression(child(property, 0));
  if (!node(property).flags.computed) return node(child(property, 0)).name;
  emit(property, Opcode::ToKey);
  return {};
}

Definition Compiler::definition_of(NodeId property) const {
  const Node& value = node(child(property, 1));
  const bool is_anonymous =
      (value.kind == Kind::Function || value.kind == Kind::Class) && value.name == Symbol{};
  return {.is_getter = value.flags.getter,
          .is_setter = value.flags.setter,
          .names_function = is_anonymous && (node(property).flags.computed || value.flags.getter ||
                                             value.flags.setter)};
}

void Compiler::unary(NodeId id) {
  const NodeId operand = child(id, 0);
  if (node(id).op != Op::Delete) {
    const bool asks_type = node(id).op == Op::Typeof && kind(operand) == Kind::Identifier;
    asks_type ? load_variable(operand, Opcode::LoadGlobalIfAny) : expression(operand);
    emit(id, Opcode::Unary, node(id).op);
    return;
  }
  if (kind(operand) != Kind::Member && kind(operand) != Kind::Index) {
    refuse(node(id).position, "`delete` of anything but a property", "assign undefined instead");
  }
  object_and_key(operand);
  emit(id, Opcode::DeleteIndex);
}

Compiler::Address Compiler::short_circuit(NodeId id) {
  if (node(id).op == Op::Nullish) return emit(id, Opcode::JumpIfNotNullish);
  emit(id, Opcode::Duplicate);
  const Address skip = emit(id, node(id).op == Op::And ? Opcode::JumpIfFalse : Opcode::JumpIfTrue);
  emit(id, Opcode::Pop);
  return skip;
}

void Compiler::binary(NodeId id) {
  const Op op = node(id).op;
  expression(child(id, 0));
  if (short_circuits(op)) {
    const Address skip = short_circuit(id);
    expression(child(id, 1));
    land(skip);
  } else {
    expression(child(id, 1));
    emit(id, Opcode::Binary, op);
  }
}

void Compiler::conditional(NodeId id) {
  expression(child(id, 0));
  const Address to_else = emit(id, Opcode::JumpIfFalse);
  expression(child(id, 1));
  const Address to_end = emit(id, Opcode::Jump);
  land(to_else);
  expression(child(id, 2));
  land(to_end);
}

void Compiler::object_and_key(NodeId id) {
  if (is_super(child(id, 0)))
    refuse(node(id).position, "changing a property through `super`", "use `this`");
  if (kind(id) == Kind::Member) out_.assigned_names.push_back(node(id).name);
  expression(child(id, 0));
  key_of(id);
}

void Compiler::key_of(NodeId access) {
  if (kind(access) == Kind::Index) {
    expression(child(access, 1));
  } else if (program_.text(access).starts_with(u'#')) {
    load_hidden(access, node(access).name);
  } else {
    emit(access, Opcode::PushString, node(access).name);
  }
}

Compiler::Place Compiler::evaluate_place(NodeId target) {
  Place place{target};
  if (kind(target) == Kind::Identifier) return place;
  object_and_key(target);
  place.key_slot = save(target);
  place.object_slot = save(target);
  return place;
}

void Compiler::load(const Place& place) {
  if (kind(place.target) == Kind::Identifier) return load_variable(place.target);
  emit(place.target, Opcode::Load, place.object_slot);
  emit(place.target, Opcode::Load, place.key_slot);
  emit(place.target, Opcode::GetIndex);
}

void Compiler::store(const Place& place) {
  if (kind(place.target) == Kind::Identifier) return store_variable(place.target);
  emit(place.target, Opcode::Load, place.object_slot);
  emit(place.target, Opcode::Load, place.key_slot);
  emit(place.target, Opcode::SetIndex);
}

void Compiler::assignment(NodeId id) {
  const NodeId target = child(id, 0);
  const NodeId value = child(id, 1);
  const Op op = node(id).op;
  if (kind(target) == Kind::Array || kind(target) == Kind::Object) {
    expression(value);
    emit(id, Opcode::Duplicate);
    return bind_element(target, Binding::Assign);
  }
  scopes_.enter_block();
  const Place place = evaluate_place(target);
  const Symbol name = op == Op::None || short_circuits(op) ? name_for(target) : Symbol{};
  if (op != Op::None) load(place);
  if (short_circuits(op)) {
    const Address skip = short_circuit(id);
    expression(value, name);
    store(place);
    land(skip);
  } else {
    expression(value, name);
    if (op != Op::None) emit(id, Opcode::Binary, op);
    store(place);
  }
  scopes_.leave_block();
}

void Compiler::update(NodeId id) {
  const bool yields_old_value = !node(id).flags.prefix;
  scopes_.enter_block();
  const Place place = evaluate_place(child(id, 0));
  load(place);
  if (yields_old_value) {
    emit(id, Opcode::Unary, Op::Plus);
    emit(id, Opcode::Duplicate);
  }
  emit(id, Opcode::Unary, node(id).op);
  store(place);
  if (yields_old_value) emit(id, Opcode::Pop);
  scopes_.leave_block();
}

void Compiler::call(NodeId id) {
  const NodeId callee = child(id, 0);
  const auto arguments = program_.children(id).subspan(1);
  const bool constructs = kind(id) == Kind::New;
  if (!constructs && is_super(callee)) return super_call(id, [&] { array_of(id, arguments); });
  if (!constructs && (kind(callee) == Kind::Member || kind(callee) == Kind::Index)) {
    access(callee, true);
  } else {
    expression(callee);
    emit(id, Opcode::PushUndefined);
  }
  if (node(id).flags.optional) optional_link(id, Opcode::SkipCallIfNullish);

  if (std::ranges::any_of(arguments,
                          [&](NodeId argument) { return kind(argument) == Kind::Spread; })) {
    array_of(id, arguments);
    emit(id, constructs ? Opcode::ConstructSpread : Opcode::CallSpread);
    return;
  }
  for (const NodeId argument : arguments) expression(argument);
  emit(id, constructs ? Opcode::Construct : Opcode::Call,
       static_cast<std::uint32_t>(arguments.size()));
}

void Compiler::access(NodeId id, bool keeps_object) {
  const NodeId object = child(id, 0);
  if (is_super(object)) {
    if (state_.home == Symbol{}) syntax_error(object, "`super` belongs in a method");
    load_hidden(object, "this"_name);
    if (keeps_object) emit(id, Opcode::Duplicate);
    load_hidden(object, state_.home);
    key_of(id);
    emit(id, Opcode::GetSuper);
    if (keeps_object) emit(id, Opcode::Swap);
    return;
  }
  expression(object);
  const bool is_by_name =
      kind(id) == Kind::Member && (is_known(node(id).name) || !program_.text(id).starts_with(u'#'));
  if (is_by_name && !out_.host_uses.empty() && out_.host_uses.back().node == object)
    out_.host_uses.back().member = id;
  if (node(id).flags.optional) optional_link(id, Opcode::SkipIfNullish);
  if (is_by_name)
    return void(emit(id, keeps_object ? Opcode::GetMethod : Opcode::GetMember, node(id).name));
  if (keeps_object) emit(id, Opcode::Duplicate);
  key_of(id);
  emit(id, Opcode::GetIndex);
  if (keeps_object) emit(id, Opcode::Swap);
}

void Compiler::chain(NodeId id) {
  OpenChain outer = std::exchange(chain_, {.last_link = child(id, 0)});
  expression(child(id, 0));
  land(chain_.exits);
  chain_ = std::move(outer);
}

// An edit to a tree can take a link out of its chain, and its jump would have nowhere to land.
void Compiler::optional_link(NodeId id, Opcode skip) {
  for (NodeId link = chain_.last_link; link != id; link = child(link, 0)) {
    if (kind(link) != Kind::Member && kind(link) != Kind::Index && kind(link) != Kind::Call)
      syntax_error(id, "`?.` is outside its chain");
  }
  chain_.exits.push_back(emit(id, skip));
}

}  // namespace loopcheck
