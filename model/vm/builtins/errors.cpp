#include "model/text.hpp"
#include "model/vm/iteration.hpp"

namespace loopcheck {
namespace {

Completion construct_error(const Call& call) {
  Realm& realm = call.realm;
  const std::size_t first = call.name() == "AggregateError"_name ? 1 : 0;
  auto* error = realm.heap.make<Error>(prototype_for(call));
  if (!call[first].is_undefined())
    error->define(realm.heap, "message"_name, to_string(realm, call[first]), kHidden);
  if (const Value options = call[first + 1];
      !options.is_primitive() && find_property(realm, options.object(), "cause"_name))
    error->define(realm.heap, "cause"_name, get(realm, options, "cause"_name), kHidden);
  if (first == 1) error->define(realm.heap, "errors"_name, &to_list(realm, call[0]), kHidden);
  return {error};
}

Completion error_to_string(const Call& call) {
  Realm& realm = call.realm;
  const auto part = [&](Symbol key, Symbol otherwise) {
    const Value text = get(realm, &require_object(realm, call.self), key);
    return text.is_undefined() ? realm.string(otherwise) : to_string(realm, text);
  };
  String* name = part("name"_name, "Error"_name);
  String* message = part("message"_name, ""_name);
  if (name->length > 0 && message->length > 0)
    name = realm.heap.concatenate(name, realm.string(": "));
  return {realm.heap.concatenate(name, message)};
}

template <Symbol Type>
const Blueprint& error_constructor();

template <Symbol Type>
const Blueprint& error_prototype() {
  static const Blueprint blueprint = [] {
    Blueprint members(Type == "Error"_name ? object_prototype : error_prototype<"Error"_name>);
    members.intrinsic("constructor", error_constructor<Type>)
        .computed("name", [](const Call& call) { return Completion{call.realm.string(Type)}; })
        .computed("message",
                  [](const Call& call) { return Completion{call.realm.string(""_name)}; });
    return Type == "Error"_name ? members.method("toString", 0, error_to_string).lacks("stack")
                                : members;
  }();
  return blueprint;
}

template <Symbol Type>
const Blueprint& error_constructor() {
  static const Blueprint blueprint =
      Blueprint(Type == "Error"_name ? function_prototype : error_constructor<"Error"_name>)
          .function(to_utf8(kKnownNames[index_of(Type)]), Type == "AggregateError"_name ? 2 : 1,
                    construct_error, error_prototype<Type>)
          .lacks("captureStackTrace isError prepareStackTrace stackTraceLimit");
  return blueprint;
}

struct ErrorType {
  Symbol name;
  Intrinsic constructor;
  Intrinsic prototype;
};

template <Symbol... Types>
constexpr std::array<ErrorType, sizeof...(Types)> kTypesNamed{
    {{Types, error_constructor<Types>, error_prototype<Types>}...}};
constexpr auto kErrorTypes =
    kTypesNamed<"Error"_name, "TypeError"_name, "RangeError"_name, "ReferenceError"_name,
                "SyntaxError"_name, "EvalError"_name, "URIError"_name, "AggregateError"_name>;

}  // namespace

Intrinsic error_prototype_of(Symbol type) {
  return std::ranges::find(kErrorTypes, type, &ErrorType::name)->prototype;
}

void add_error_constructors(Blueprint& global) {
  for (const ErrorType& type : kErrorTypes)
    global.intrinsic(to_utf8(kKnownNames[index_of(type.name)]), type.constructor);
}

}  // namespace loopcheck
