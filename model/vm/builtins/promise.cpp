// The Promise constructor, and the methods that ECMA-262 builds on `then`.
#include "model/vm/inspect.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

Completion construct_promise(const Call& call) {
  require_new(call);
  Realm& realm = call.realm;
  if (!is_callable(call[0]))
    realm.raise("TypeError"_name,
                "Promise resolver " + describe_thrown(realm, call[0]) + " is not a function");
  Object* prototype = prototype_for(call);
  const auto [promise, resolver] = realm.promises.create(Rule::SyncStart);
  promise->prototype = prototype;
  realm.recorder.cite(Rule::SyncStart, kNoWork);
  const Completion result = realm.machine.call(
      call[0], {},
      {realm.promises.resolve_function(resolver), realm.promises.reject_function(resolver)});
  if (result.threw) realm.promises.settle(resolver, result);
  return {promise};
}

Completion promise_resolve(const Call& call) {
  if (call.self.is_primitive())
    call.realm.raise("TypeError"_name, "PromiseResolve called on non-object");
  return {call.realm.promises.resolved(call.self, call[0], Rule::ReactionOrder)};
}

/// Promise.reject and Promise.try.
Completion promise_of_outcome(const Call& call) {
  const Capability capability = call.realm.promises.new_capability(call.self, Rule::ReactionOrder);
  const Completion outcome = call.name() == "reject"_name
                                 ? Completion{call[0], true}
                                 : call.realm.machine.call(call[0], {}, call.from(1));
  if (!outcome.threw && as<PromiseObject>(outcome.value) != nullptr)
    call.realm.note_inexact_output(
        "the callback of Promise.try returns a promise, which ECMA-262 wrapped up to its 2026 "
        "edition and now passes on");
  value_of(call.realm.promises.settle(capability, outcome));
  return {capability.promise};
}

Completion with_resolvers(const Call& call) {
  Realm& realm = call.realm;
  Capability capability = realm.promises.new_capability(call.self, Rule::ReactionOrder);
  realm.promises.make_functions(capability);
  Object* parts = realm.new_object();
  parts->define(realm.heap, "promise"_name, capability.promise);
  parts->define(realm.heap, "resolve"_name, capability.resolve);
  parts->define(realm.heap, "reject"_name, capability.reject);
  return {parts};
}

/// Calls `then` with one argument, which only a `then` of the program's own can tell.
Completion then_with(Realm& realm, Value promise, Value on_fulfilled) {
  const Value then = get(realm, promise, "then"_name);
  const Native* native = as<Native>(then);
  if (native == nullptr || native->function != promise_then ||
      as<PromiseObject>(promise) == nullptr)
    return realm.machine.call(then, promise, {on_fulfilled});
  return {realm.promises.then(*as<PromiseObject>(promise), on_fulfilled, {}, Rule::FinallyCost)};
}

/// ECMA-262's thenFinally and catchFinally. The function's value holds the callback and the
/// species.
template <bool Rejected>
Completion run_finally(const Call& call) {
  Realm& realm = call.realm;
  const Array& parts = *as<Array>(call.callee.value);
  const Completion result = realm.machine.call(parts.at(0));
  if (result.threw) return result;
  const Value promise = realm.promises.resolved(parts.at(1), result.value, Rule::FinallyCost);
  Native* repeat = realm.new_native(
      [](const Call& later) { return Completion{later.callee.value, Rejected}; }, call[0]);
  repeat->length = 0;
  return then_with(realm, promise, repeat);
}

Completion promise_finally(const Call& call) {
  Realm& realm = call.realm;
  const Value species = realm.promises.species_of(&require_object(realm, call.self));
  if (!is_callable(call[0]))
    return realm.promises.invoke_then(call.self, call[0], call[0], Rule::FinallyCost);
  Array* parts = realm.new_array(std::array{call[0], species});
  return realm.promises.invoke_then(call.self, realm.new_native(run_finally<false>, parts),
                                    realm.new_native(run_finally<true>, parts), Rule::FinallyCost);
}

}  // namespace

const Blueprint& promise_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .function("Promise", 1, construct_promise, promise_prototype)
          .method("resolve", 1, promise_resolve)
          .methods("reject try", 1, promise_of_outcome)
          .method("withResolvers", 0, with_resolvers)
          .methods("all allSettled any race", 1, combine_promises)
          .accessor("Symbol.species", return_self)
          .lacks("allKeyed allSettledKeyed");
  return blueprint;
}

const Blueprint& promise_prototype() {
  static const Blueprint blueprint = Blueprint(object_prototype)
                                         .intrinsic("constructor", promise_constructor)
                                         .method("then", 2, promise_then)
                                         .method("catch", 1,
                                                 [](const Call& call) {
                                                   return call.realm.promises.invoke_then(
                                                       call.self, {}, call[0], Rule::ReactionOrder);
                                                 })
                                         .method("finally", 1, promise_finally)
                                         .tag("Promise");
  return blueprint;
}

}  // namespace loopcheck
