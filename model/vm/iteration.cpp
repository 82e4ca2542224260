#include "model/vm/iteration.hpp"

#include <algorithm>
#include <set>

#include "model/vm/inspect.hpp"

namespace loopcheck {
namespace {

Iteration& iteration_from(Realm& realm, Value iterable, Value method) {
  Iteration& iteration = *realm.heap.make<Iteration>();
  iteration.iterator = &require_object(realm, realm.call(method, iterable));
  iteration.next = get(realm, iteration.iterator, "next"_name);
  return iteration;
}

Value iterator_method(Realm& realm, Value iterable) {
  const Value method =
      iterable.is_nullish() ? Value() : get(realm, iterable, "Symbol.iterator"_name);
  if (is_callable(method)) return method;
  if (!iterable.is_primitive() && is_opaque(*iterable.object()))
    realm.refuse("iterating over an object of the host", kSeeTheManual);
  realm.raise("TypeError"_name, describe_thrown(realm, iterable) + " is not iterable");
}

// AsyncFromSyncIteratorContinuation
PromiseObject* continue_from_sync(Realm& realm, Iteration& plain, Value result, bool closes,
                                  const Capability& capability) {
  const bool is_done = is_truthy(get(realm, require_result(realm, result), "done"_name));
  const Value value = get(realm, result, "value"_name);
  const Completion wrapped =
      attempt([&] { return realm.promises.resolved(value, Rule::ForAwait); });
  if (wrapped.threw && closes && !is_done) close_quietly(realm, plain);
  const NativeFunction unwrap = [](const Call& call) {
    return Completion{new_result(call.realm, call[0], call.callee.value.boolean())};
  };
  const NativeFunction close = [](const Call& call) {
    close_quietly(call.realm, *as<Iteration>(call.callee.value));
    return Completion{call[0], true};
  };
  realm.promises.react(*as<PromiseObject>(value_of(wrapped)), realm.new_native(unwrap, is_done),
                       closes && !is_done ? realm.new_native(close, &plain) : Value(),
                       Rule::ForAwait, capability);
  return as<PromiseObject>(capability.promise);
}

// %AsyncFromSyncIteratorPrototype%, whose methods no program can get hold of.
Completion call_sync_method(const Call& call) {
  Realm& realm = call.realm;
  Iteration& plain = *as<Iteration>(call.self.object()->entry("value"_name)->value);
  const Capability capability = realm.promises.new_capability(Rule::ForAwait);
  const Completion started = attempt([&]() -> Value {
    const Value method =
        call.name() == "next"_name ? plain.next : get_method(realm, plain.iterator, call.name());
    if (method.is_undefined() && call.name() == "return"_name)
      return value_of(realm.promises.settle(capability, {new_result(realm, call[0], true)}));
    if (method.is_undefined() && call.name() == "throw"_name) {
      realm.note_inexact_output(
          "a plain iterator has no `throw`, and ECMA-262 changed what comes of that after Node 20");
      if (const std::optional<Value> result = call_return(realm, plain))
        require_result(realm, *result);
      realm.raise("TypeError"_name, "The iterator does not provide a 'throw' method");
    }
    const Value result = realm.call(method, plain.iterator, call.arguments);
    return continue_from_sync(realm, plain, result, call.name() != "return"_name, capability);
  });
  if (started.threw) realm.promises.settle(capability, started);
  return {capability.promise};
}

const Blueprint& async_from_sync_prototype() {
  static const Blueprint blueprint =
      Blueprint(nullptr).methods("next return throw", 1, call_sync_method);
  return blueprint;
}

/// The function's value is the object, and its id the place in the keys, which the receiver lists.
Completion next_key(const Call& call) {
  Realm& realm = call.realm;
  const Array& keys = *as<Array>(call.self);
  for (const Value object = call.callee.value; call.callee.id < keys.size();) {
    const Value key = keys.at(call.callee.id++);
    if (object.is_primitive() || find_property(realm, object.object(), to_key(realm, key)))
      return {new_result(realm, key, false)};
  }
  return {new_result(realm, {}, true)};
}

}  // namespace

Iteration& open_iteration(Realm& realm, Value iterable) {
  const Array* array = as<Array>(iterable);
  if (array == nullptr || !realm.has_stock_builtins || !array->entries().empty() ||
      array->prototype != &realm.intrinsic(array_prototype))
    return iteration_from(realm, iterable, iterator_method(realm, iterable));
  Iteration& iteration = *realm.heap.make<Iteration>();
  iteration.iterator = iterable;
  iteration.array = array;
  return iteration;
}

void use_iterator(Realm& realm, Iteration& iteration) {
  if (iteration.array != nullptr)
    iteration =
        iteration_from(realm, iteration.iterator, iterator_method(realm, iteration.iterator));
}

Iteration& open_async_iteration(Realm& realm, Value iterable) {
  const Value method =
      iterable.is_nullish() ? Value() : get_method(realm, iterable, "Symbol.asyncIterator"_name);
  if (!method.is_undefined()) return iteration_from(realm, iterable, method);
  Object* wrapper = realm.new_object(async_from_sync_prototype);
  wrapper->define(realm.heap, "value"_name,
                  &iteration_from(realm, iterable, iterator_method(realm, iterable)));
  Iteration& iteration = *realm.heap.make<Iteration>();
  iteration.iterator = wrapper;
  iteration.next = get(realm, wrapper, "next"_name);
  return iteration;
}

Iteration& open_keys(Realm& realm, Value object) {
  Array* keys = realm.new_array();
  if (object.is_primitive()) {
    for (const auto& [key, character] : own_entries(realm, object)) keys->push(realm.string(key));
  }
  std::set<Symbol> seen;
  for (Object* holder = object.is_primitive() ? nullptr : object.object(); holder != nullptr;
       holder = holder->prototype) {
    for (const Symbol key : own_keys(realm, *holder, true)) {
      if (realm.symbols.kind(key) == SymbolKind::Text &&
          find_property(realm, object.object(), key)->attributes.enumerable &&
          seen.insert(key).second)
        keys->push(realm.string(key));
    }
  }
  Iteration& iteration = *realm.heap.make<Iteration>();
  iteration.iterator = keys;
  iteration.next = realm.new_native(next_key, object);
  return iteration;
}

Value require_result(Realm& realm, Value result) {
  if (result.is_primitive())
    realm.raise("TypeError"_name,
                "Iterator result " + describe_thrown(realm, result) + " is not an object");
  return result;
}

std::optional<Value> step(Realm& realm, Iteration& iteration) {
  realm.budget.spend_steps(1);
  if (iteration.array != nullptr) {
    iteration.is_done |= iteration.index >= iteration.array->size();
    return iteration.is_done ? std::nullopt : std::optional(iteration.array->at(iteration.index++));
  }
  // An iterator that throws is not closed.
  if (std::exchange(iteration.is_done, true)) return std::nullopt;
  return unpack(realm, iteration, realm.call(iteration.next, iteration.iterator));
}

std::optional<Value> unpack(Realm& realm, Iteration& iteration, Value result) {
  if (is_truthy(get(realm, require_result(realm, result), "done"_name))) return std::nullopt;
  const Value value = get(realm, result, "value"_name);
  iteration.is_done = false;
  return value;
}

std::optional<Value> call_return(Realm& realm, Iteration& iteration) {
  if (iteration.is_done || iteration.array != nullptr) return std::nullopt;
  const Value method = get_method(realm, iteration.iterator, "return"_name);
  return method.is_undefined() ? std::nullopt
                               : std::optional(realm.call(method, iteration.iterator));
}

void close_quietly(Realm& realm, Iteration& iteration) {
  attempt([&] { return call_return(realm, iteration).value_or(Value()); });
}

Object* new_result(Realm& realm, Value value, bool is_done) {
  Object* result = realm.new_object();
  result->define(realm.heap, "value"_name, value);
  result->define(realm.heap, "done"_name, is_done);
  return result;
}

Array& to_list(Realm& realm, Value iterable) {
  Array& list = *realm.new_array();
  for_each_item(realm, iterable, [&](Value item) { list.push(item); });
  return list;
}

}  // namespace loopcheck
