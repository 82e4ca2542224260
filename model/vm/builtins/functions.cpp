// The members of functions.
#include "model/text.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

Completion refuse_to_compile(const Call& call) {
  call.realm.refuse("making a function from text", "write the function out");
}

/// The function's value holds the target, `this` and the leading arguments.
Completion call_bound(const Call& call) {
  const std::span<const Value> bound = as<Array>(call.callee.value)->items();
  std::vector<Value> arguments(bound.begin() + 2, bound.end());
  arguments.insert(arguments.end(), call.arguments.begin(), call.arguments.end());
  if (call.new_target == nullptr) return call.realm.machine.call(bound[0], bound[1], arguments);
  return call.realm.machine.construct(
      bound[0], arguments, call.new_target == &call.callee ? *bound[0].object() : *call.new_target);
}

Completion bind_function(const Call& call) {
  Realm& realm = call.realm;
  Array* parts = realm.new_array(call.from(1));
  parts->push_first(call[0]);
  parts->push_first(require_callable(realm, call.self));
  Native* bound = realm.new_native(call_bound, parts);
  bound->is_constructor = is_constructor(call.self);
  const Value length = get(realm, call.self, "length"_name);
  const double left = length.is(Value::Type::Number)
                          ? length.number() - static_cast<double>(call.from(1).size())
                          : 0;
  bound->define(realm.heap, "length"_name, std::max(left, 0.0), kReadOnly);
  const Value name = get(realm, call.self, "name"_name);
  bound->define(
      realm.heap, "name"_name,
      realm.heap.concatenate(realm.string("bound "),
                             name.is(Value::Type::String) ? name.string() : realm.string(""_name)),
      kReadOnly);
  return {bound};
}

Completion prototype_of_function(const Call& call) {
  Realm& realm = call.realm;
  const FunctionCode& code = *as<Closure>(call.self)->code;
  if (code.is_generator)
    return {realm.new_object(code.is_async ? async_generator_prototype : generator_prototype)};
  if (!code.is_constructor) return {Value::hole()};
  Object* prototype = realm.new_object();
  prototype->define(realm.heap, "constructor"_name, call.self, kHidden);
  return {prototype};
}

}  // namespace

std::vector<Value> list_from_array_like(Realm& realm, Value list) {
  const double length = to_integer(realm, get(realm, &require_object(realm, list), "length"_name));
  std::vector<Value> items;
  while (static_cast<double>(items.size()) < length) {
    realm.budget.spend_memory(sizeof(Value));
    items.push_back(get_index(realm, list, Value::count(items.size())));
  }
  return items;
}

Completion length_of_function(const Call& call) {
  const Closure* closure = as<Closure>(call.self);
  return {Value::count(closure != nullptr ? closure->code->length : as<Native>(call.self)->length)};
}

Completion name_of_function(const Call& call) {
  if (const Closure* closure = as<Closure>(call.self))
    return {call.realm.heap.string(closure->unit->program->symbols.text(closure->code->name))};
  const Member* member = as<Native>(call.self)->member;
  if (member == nullptr) return {call.realm.string(""_name)};
  const std::u16string key =
      member->text.starts_with(u"Symbol.") ? u"[" + member->text + u"]" : member->text;
  const bool is_getter = as<Native>(call.self)->function == member->function;
  return {call.realm.heap.string(
      member->role != Member::Role::Accessor ? key : (is_getter ? u"get " : u"set ") + key)};
}

Completion unusable_function_constructor(const Call& call) {
  Realm& realm = call.realm;
  Native* constructor = realm.new_native(refuse_to_compile);
  constructor->prototype = &realm.intrinsic(function_constructor);
  constructor->is_constructor = true;
  constructor->define(realm.heap, "name"_name,
                      realm.heap.string(call.self.object()->blueprint->tag_text), kReadOnly);
  constructor->define(realm.heap, "prototype"_name, call.self, kFixed);
  return {constructor};
}

const Blueprint& native_members() {
  static const Blueprint blueprint = Blueprint(nullptr)
                                         .computed("length", length_of_function, kReadOnly)
                                         .computed("name", name_of_function, kReadOnly);
  return blueprint;
}

const Blueprint& closure_members() {
  static const Blueprint blueprint =
      Blueprint(nullptr)
          .computed("length", length_of_function, kReadOnly)
          .computed("name", name_of_function, kReadOnly)
          .computed("prototype", prototype_of_function, {true, false, false});
  return blueprint;
}

const Blueprint& function_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype).function("Function", 1, refuse_to_compile, function_prototype);
  return blueprint;
}

const Blueprint& function_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .function("", 0, [](const Call& /*call*/) { return Completion{}; })
          .intrinsic("constructor", function_constructor)
          .method("bind", 1, bind_function)
          .method("call", 1,
                  [](const Call& call) {
                    return call.realm.machine.call(call.self, call[0], call.from(1));
                  })
          .method("apply", 2,
                  [](const Call& call) {
                    return call.realm.machine.call(call.self, call[0],
                                                   call[1].is_nullish()
                                                       ? std::vector<Value>()
                                                       : list_from_array_like(call.realm, call[1]));
                  })
          .method("toString", 0,
                  [](const Call& call) -> Completion {
                    call.realm.refuse("turning a function into text", "use its name");
                  })
          .method("Symbol.hasInstance", 1,
                  [](const Call& call) {
                    return Completion{has_instance(call.realm, call.self, call[0])};
                  })
          .lacks("arguments caller");
  return blueprint;
}

const Blueprint& async_function_prototype() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .computed("constructor", unusable_function_constructor, kReadOnly)
          .tag("AsyncFunction");
  return blueprint;
}

}  // namespace loopcheck
