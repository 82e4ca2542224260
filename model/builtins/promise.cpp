// The Promise constructor and all that ECMA-262 builds on `then`.
#include "model/runtime/builtins.hpp"
#include "model/runtime/inspect.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"

namespace loopcheck {
namespace {

Completion construct_promise(const Call& call) {
  Runtime& runtime = call.runtime;
  if (!is_callable(call[0])) {
    runtime.raise("TypeError"_name,
                  "Promise resolver " + describe_thrown(runtime, call[0]) + " is not a function");
  }
  const auto [promise, resolver] = runtime.promises.create(Rule::SyncStart);
  runtime.cite(Rule::SyncStart);
  const Completion result = runtime.machine.call(
      call[0], {},
      {runtime.promises.resolve_function(resolver), runtime.promises.reject_function(resolver)});
  if (result.threw) runtime.promises.settle(resolver, result);
  return {promise};
}

void require_promise_as_this(const Call& call) {
  if (class_of(call.self) != Class::PromiseStatics)
    call.runtime.raise("TypeError"_name, "PromiseResolve called on non-object");
}

Completion resolve(const Call& call) {
  require_promise_as_this(call);
  return {call.runtime.promises.resolved(call[0], Rule::ReactionOrder)};
}

Completion reject(const Call& call) {
  require_promise_as_this(call);
  const auto [promise, resolver] = call.runtime.promises.create(Rule::ReactionOrder);
  call.runtime.promises.settle(resolver, {call[0], true});
  return {promise};
}

Completion with_resolvers(const Call& call) {
  require_promise_as_this(call);
  Runtime& runtime = call.runtime;
  const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
  Object* parts = runtime.new_object();
  parts->define(runtime.heap, "promise"_name, promise);
  parts->define(runtime.heap, "resolve"_name, runtime.promises.resolve_function(resolver));
  parts->define(runtime.heap, "reject"_name, runtime.promises.reject_function(resolver));
  return {parts};
}

template <bool Rejected>
Completion repeat_outcome(const Call& call) {
  return {NativeClosure::of(call).value, Rejected};
}

/// ECMA-262's thenFinally and catchFinally.
template <bool Rejected>
Completion run_finally(const Call& call) {
  Runtime& runtime = call.runtime;
  const Completion result = runtime.machine.call(NativeClosure::of(call).value);
  if (result.threw) return result;
  return runtime.promises.invoke_then(
      runtime.promises.resolved(result.value, Rule::FinallyCost),
      runtime.heap.make<NativeClosure>(repeat_outcome<Rejected>, call[0]), {}, Rule::FinallyCost);
}

Completion finally(const Call& call) {
  Runtime& runtime = call.runtime;
  if (!is_callable(call[0]))
    return runtime.promises.invoke_then(call.self, call[0], call[0], Rule::FinallyCost);
  return runtime.promises.invoke_then(
      call.self, runtime.heap.make<NativeClosure>(run_finally<false>, call[0]),
      runtime.heap.make<NativeClosure>(run_finally<true>, call[0]), Rule::FinallyCost);
}

/// The state that the inputs of one all, allSettled or any share.
struct Tally : Object {
  Tally(Symbol name, ResolverId result, Array* list)
      : Object(Class::None), combinator(name), resolver(result), values(list) {}

  void count_down(Runtime& runtime) {
    if (--remaining != 0) return;
    if (combinator != "any"_name) return runtime.promises.settle(resolver, {values});
    Error* error = runtime.new_error("AggregateError"_name,
                                     runtime.engine_message("All promises were rejected"));
    error->define(runtime.heap, "errors"_name, values, false);
    runtime.promises.settle(resolver, {error, true});
  }

  Symbol combinator;
  ResolverId resolver;
  Array* values;
  /// One more than the unsettled inputs until all of them have been attached.
  std::size_t remaining = 1;
};

template <bool Rejected>
Completion record_input(const Call& call) {
  Runtime& runtime = call.runtime;
  const NativeClosure& closure = NativeClosure::of(call);
  Tally& tally = *static_cast<Tally*>(closure.value.object());
  if (closure.id >= tally.values->size() || tally.values->has(closure.id) || tally.remaining == 0)
    return {};
  Value entry = call[0];
  if (tally.combinator == "allSettled"_name) {
    entry = runtime.new_object();
    entry.object()->define(runtime.heap, "status"_name,
                           runtime.string(Rejected ? "rejected"_name : "fulfilled"_name));
    entry.object()->define(runtime.heap, Rejected ? "reason"_name : "value"_name, call[0]);
  }
  tally.values->items()[closure.id] = entry;
  tally.count_down(runtime);
  return {};
}

Completion attach_inputs(const Call& call, ResolverId resolver) {
  Runtime& runtime = call.runtime;
  const Symbol combinator = call.callee.builtin()->name;
  const bool counts_values = combinator == "all"_name || combinator == "allSettled"_name;
  const bool counts_reasons = combinator == "any"_name || combinator == "allSettled"_name;
  auto* tally = runtime.heap.make<Tally>(combinator, resolver, runtime.new_array());
  const Array& inputs = to_list(runtime, call[0]);
  for (std::uint32_t index = 0; index < inputs.size(); ++index) {
    tally->values->push(Value::hole());
    ++tally->remaining;
    PromiseObject* input = runtime.promises.resolved(inputs.at(index), Rule::Combinators);
    const Completion attached = runtime.promises.invoke_then(
        input,
        counts_values ? runtime.heap.make<NativeClosure>(record_input<false>, tally, index)
                      : runtime.promises.resolve_function(resolver),
        counts_reasons ? runtime.heap.make<NativeClosure>(record_input<true>, tally, index)
                       : runtime.promises.reject_function(resolver),
        Rule::Combinators);
    if (attached.threw) return attached;
  }
  if (combinator != "race"_name) tally->count_down(runtime);
  return {};
}

Completion combine(const Call& call) {
  require_promise_as_this(call);
  const auto [promise, resolver] = call.runtime.promises.create(Rule::Combinators);
  Completion attached;
  try {
    attached = attach_inputs(call, resolver);
  } catch (const Thrown& not_iterable) {
    attached = {not_iterable.value, true};
  }
  if (attached.threw) call.runtime.promises.settle(resolver, attached);
  return {promise};
}

Completion queue_microtask(const Call& call) {
  Runtime& runtime = call.runtime;
  runtime.scheduler->queue_microtask(
      runtime.enqueue({.source = Source::Microtask, .rule = Rule::JobFifo, .api = "queueMicrotask"},
                      {.callback = require_callable(runtime, call[0])}));
  return {};
}

}  // namespace

void add_promise_builtins(std::vector<Builtin>& all) {
  Members(all, Class::Global)
      .constructor("Promise"_name, construct_promise, Class::PromiseStatics)
      .function("queueMicrotask"_name, queue_microtask);
  Members statics(all, Class::PromiseStatics);
  statics.function("resolve"_name, resolve)
      .function("reject"_name, reject)
      .function("withResolvers"_name, with_resolvers);
  for (const Symbol name : {"all"_name, "allSettled"_name, "any"_name, "race"_name})
    statics.function(name, combine);
  Members(all, Class::Promise)
      .function("finally"_name, finally)
      .function("then"_name,
                [](const Call& call) {
                  return Completion{call.runtime.promises.then(
                      receiver<PromiseObject>(call), call[0], call[1], Rule::ReactionOrder)};
                })
      .function("catch"_name, [](const Call& call) {
        return call.runtime.promises.invoke_then(call.self, {}, call[0], Rule::ReactionOrder);
      });
}

}  // namespace loopcheck
