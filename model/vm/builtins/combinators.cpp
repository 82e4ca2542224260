// Promise.all, allSettled, any and race.
#include "model/vm/iteration.hpp"

namespace loopcheck {
namespace {

/// The state that the inputs of one all, allSettled or any share.
struct Tally : Object {
  static constexpr Brand kBrand{};
  Tally(Realm& realm, Symbol name, const Capability& result)
      : Object(nullptr, kBrand),
        combinator(name),
        capability(result),
        values(realm.new_array()),
        reported(&realm.heap) {}

  /// The outcome, once the last input is in.
  std::optional<Completion> count_down(Realm& realm) {
    if (--remaining != 0) return std::nullopt;
    if (combinator != "any"_name) return Completion{values};
    Error* error =
        realm.new_error("AggregateError"_name, realm.engine_message("All promises were rejected"));
    error->define(realm.heap, "errors"_name, values, kHidden);
    return Completion{error, true};
  }

  Symbol combinator;
  Capability capability;
  Array* values;
  std::pmr::vector<bool> reported;
  /// One more than the unsettled inputs until all of them have been attached.
  std::size_t remaining = 1;
};

template <bool Rejected>
Completion record_input(const Call& call) {
  Realm& realm = call.realm;
  Tally& tally = *as<Tally>(call.callee.value);
  const std::uint32_t index = call.callee.id;
  if (tally.reported[index]) return {};
  tally.reported[index] = true;
  Value entry = call[0];
  if (tally.combinator == "allSettled"_name) {
    entry = realm.new_object();
    entry.object()->define(realm.heap, "status"_name,
                           realm.string(Rejected ? "rejected"_name : "fulfilled"_name));
    entry.object()->define(realm.heap, Rejected ? "reason"_name : "value"_name, call[0]);
  }
  tally.values->items()[index] = entry;
  const std::optional<Completion> outcome = tally.count_down(realm);
  return outcome ? realm.promises.settle(tally.capability, *outcome) : Completion();
}

/// Returns the reason of an `any` whose inputs are all rejected already.
Completion attach_inputs(const Call& call, const Capability& capability) {
  Realm& realm = call.realm;
  const Symbol combinator = call.name();
  const bool counts_values = combinator == "all"_name || combinator == "allSettled"_name;
  const bool counts_reasons = combinator == "any"_name || combinator == "allSettled"_name;
  auto* tally = realm.heap.make<Tally>(realm, combinator, capability);
  const Value resolve = require_callable(realm, get(realm, call.self, "resolve"_name));
  const bool is_stock =
      realm.has_stock_builtins && call.self.object() == &realm.intrinsic(promise_constructor);
  for_each_item(realm, call[0], [&](Value item) {
    const auto index = static_cast<std::uint32_t>(tally->values->size());
    tally->values->push({});
    tally->reported.push_back(false);
    // The same as calling the built-in, except that the promise keeps its origin.
    const Value input = is_stock ? realm.promises.resolved(call.self, item, Rule::Combinators)
                                 : realm.call(resolve, call.self, {item});
    ++tally->remaining;
    value_of(realm.promises.invoke_then(
        input,
        counts_values ? realm.new_native(record_input<false>, tally, index) : capability.resolve,
        counts_reasons ? realm.new_native(record_input<true>, tally, index) : capability.reject,
        Rule::Combinators));
  });
  const std::optional<Completion> outcome =
      combinator == "race"_name ? std::nullopt : tally->count_down(realm);
  if (!outcome) return {};
  return outcome->threw ? *outcome : realm.promises.settle(capability, *outcome);
}

}  // namespace

Completion combine_promises(const Call& call) {
  Capability capability = call.realm.promises.new_capability(call.self, Rule::Combinators);
  call.realm.promises.make_functions(capability);
  Completion attached;
  try {
    attached = attach_inputs(call, capability);
  } catch (const Thrown& thrown) {
    attached = {thrown.value, true};
  }
  if (attached.threw) value_of(call.realm.promises.settle(capability, attached));
  return {capability.promise};
}

}  // namespace loopcheck
