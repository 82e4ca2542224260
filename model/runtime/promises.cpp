#include "model/runtime/promises.hpp"

#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"

namespace loopcheck {
namespace {

template <bool Rejects>
Completion settle_through_function(const Call& call) {
  call.runtime.promises.settle(NativeClosure::of(call).id, {call[0], Rejects});
  return {};
}

const char* api_of_reaction(Rule origin) {
  switch (origin) {
    case Rule::ReactionOrder: return "then";
    case Rule::FinallyCost: return "finally";
    case Rule::Combinators: return "combinator input";
    default: return "adoption";
  }
}

}  // namespace

Promises::Promises(Runtime& runtime) : runtime_(runtime) { all_.reserve(kTypicalWorkCount); }

PromiseObject* Promises::add(Rule origin) {
  runtime_.budget.spend_memory(kSchedulerBytesPerItem);
  return all_.emplace_back(
      runtime_.heap.make<PromiseObject>(static_cast<PromiseId>(all_.size()), origin));
}

std::pair<PromiseObject*, ResolverId> Promises::create(Rule origin) {
  PromiseObject* promise = add(origin);
  return {promise, runtime_.scheduler->create_promise(promise->id)};
}

void Promises::settle(ResolverId resolver, Completion result) {
  if (result.threw) {
    runtime_.scheduler->reject(resolver, result.value);
  } else {
    runtime_.scheduler->resolve(resolver, result.value);
  }
}

Value Promises::resolve_function(ResolverId resolver) {
  return runtime_.heap.make<NativeClosure>(settle_through_function<false>, Value(), resolver);
}

Value Promises::reject_function(ResolverId resolver) {
  return runtime_.heap.make<NativeClosure>(settle_through_function<true>, Value(), resolver);
}

PromiseObject* Promises::resolved(Value value, Rule origin) {
  if (auto* promise = as<PromiseObject>(value)) return promise;
  const auto [promise, resolver] = create(origin);
  settle(resolver, {value});
  return promise;
}

// The trace shows a reaction as enqueued once it is both attached and settled, whatever the
// scheduler then does with it.
void Promises::attach(PromiseObject& promise, WorkId reaction, std::optional<PromiseId> derived) {
  const Rule rule = runtime_.recorder.work(reaction).rule;
  runtime_.recorder.record(EventKind::Attach, reaction, promise.id, rule);
  if (promise.settled) {
    runtime_.recorder.record(EventKind::Enqueue, reaction, 0, rule);
  } else {
    WorkId& link = promise.last_reaction == kNoWork
                       ? promise.first_reaction
                       : runtime_.job(promise.last_reaction).next_reaction;
    link = promise.last_reaction = reaction;
  }
  runtime_.scheduler->then(promise.id, reaction, derived);
}

PromiseObject* Promises::then(PromiseObject& promise, Value on_fulfilled, Value on_rejected,
                              Rule origin) {
  const bool only_catches =
      origin == Rule::ReactionOrder && !is_callable(on_fulfilled) && is_callable(on_rejected);
  const WorkId reaction =
      runtime_.add_work({.source = Source::Microtask,
                         .rule = origin,
                         .api = only_catches ? "catch" : api_of_reaction(origin)},
                        {.callback = on_fulfilled, .data = on_rejected});
  PromiseObject* derived = add(origin);
  attach(promise, reaction, derived->id);
  return derived;
}

Completion Promises::call_then(Value then_function, Value thenable, Value on_fulfilled,
                               Value on_rejected, Rule origin) {
  auto* promise = as<PromiseObject>(thenable);
  const bool is_native = promise != nullptr && then_function.is(Value::Type::Builtin) &&
                         then_function.builtin() == find_builtin(Class::Promise, "then"_name);
  // The same as calling the built-in, except that the reaction keeps its origin.
  if (is_native) return {then(*promise, on_fulfilled, on_rejected, origin)};
  return runtime_.machine.call(then_function, thenable, {on_fulfilled, on_rejected});
}

Completion Promises::invoke_then(Value thenable, Value on_fulfilled, Value on_rejected,
                                 Rule origin) {
  return call_then(get(runtime_, thenable, "then"_name), thenable, on_fulfilled, on_rejected,
                   origin);
}

void Promises::await(Value awaited, Coroutine& coroutine) {
  PromiseObject* promise = resolved(awaited, Rule::AwaitCost);
  const WorkId reaction =
      runtime_.add_work({.source = Source::Microtask, .rule = Rule::AwaitCost, .api = "await"},
                        {.callback = &coroutine});
  Work& work = runtime_.recorder.work(reaction);
  work.callback_line = work.line;
  attach(*promise, reaction, std::nullopt);
}

Completion Promises::run_reaction(WorkId reaction, Completion outcome) {
  const Job job = runtime_.job(reaction);
  const Value handler = outcome.threw ? job.data : job.callback;
  runtime_.begin(reaction);
  if (auto* coroutine = as<Coroutine>(job.callback)) {
    runtime_.machine.resume(*coroutine, outcome);
  } else if (is_callable(handler)) {
    runtime_.recorder.work(reaction).callback_line = runtime_.line_of(handler);
    outcome = runtime_.machine.call(handler, {}, {outcome.value});
  }
  runtime_.end();
  return outcome;
}

Resolution Promises::classify(PromiseId promise, Value resolution) {
  if (resolution.is_primitive()) return Resolution::Plain;
  if (as<PromiseObject>(resolution) == all_[promise]) return Resolution::Itself;
  return is_callable(get(runtime_, resolution, "then"_name)) ? Resolution::Thenable
                                                             : Resolution::Plain;
}

WorkId Promises::new_thenable_job(PromiseId promise, Value thenable) {
  const Rule origin = all_[promise]->origin;
  const bool has_own_rule = origin != Rule::ReactionOrder && origin != Rule::SyncStart;
  return runtime_.enqueue({.source = Source::Microtask,
                           .rule = has_own_rule ? origin : Rule::ResolveThenable,
                           .is_thenable_job = true,
                           .api = "thenable job"},
                          {.callback = get(runtime_, thenable, "then"_name), .data = thenable});
}

Completion Promises::run_thenable_job(WorkId job, ResolverId resolver) {
  const Job thenable = runtime_.job(job);
  runtime_.begin(job);
  const Completion result = call_then(thenable.callback, thenable.data, resolve_function(resolver),
                                      reject_function(resolver), runtime_.recorder.work(job).rule);
  runtime_.end();
  return result;
}

void Promises::settled(PromiseId id, Completion outcome) {
  PromiseObject& promise = *all_[id];
  promise.settled = true;
  promise.outcome = outcome;
  Recorder& recorder = runtime_.recorder;
  recorder.record(outcome.threw ? EventKind::Reject : EventKind::Fulfill, recorder.current(), id,
                  promise.origin);
  for (WorkId reaction = std::exchange(promise.first_reaction, kNoWork); reaction != kNoWork;
       reaction = runtime_.job(reaction).next_reaction) {
    recorder.record(EventKind::Enqueue, reaction, 0, recorder.work(reaction).rule);
  }
}

}  // namespace loopcheck
