#include "model/vm/promises.hpp"

#include "model/vm/inspect.hpp"
#include "model/vm/iteration.hpp"

namespace loopcheck {
namespace {

template <bool Rejects>
Completion settle_through_function(const Call& call) {
  call.realm.promises.settle(call.callee.id, {call[0], Rejects});
  return {};
}

// GetCapabilitiesExecutor. The function's value is an array for the two functions.
Completion take_functions(const Call& call) {
  const std::span<Value> taken = as<Array>(call.callee.value)->items();
  if (!taken[0].is_undefined() || !taken[1].is_undefined())
    call.realm.raise("TypeError"_name,
                     "Promise executor has already been invoked with non-undefined arguments");
  taken[0] = call[0];
  taken[1] = call[1];
  return {};
}

const char* api_of_await(Rule origin) {
  switch (origin) {
    case Rule::ForAwait: return "for await";
    case Rule::AsyncGenerator: return "yield or return";
    case Rule::TopLevelAwait: return "top-level await";
    default: return "await";
  }
}

const char* api_of_reaction(Rule origin, bool only_catches) {
  switch (origin) {
    case Rule::ReactionOrder: return only_catches ? "catch" : "then";
    case Rule::TopLevelAwait: return only_catches ? "end of the module" : "adoption";
    case Rule::FinallyCost: return "finally";
    case Rule::Combinators: return "combinator input";
    case Rule::ForAwait: return "value of a plain iterator";
    case Rule::AsyncGenerator: return "async generator's return";
    default: return "adoption";
  }
}

}  // namespace

Promises::Promises(Realm& realm) : realm_(realm) {
  all_.reserve(kTypicalWorkCount);
  handlers_.reserve(kTypicalWorkCount);
}

PromiseScheduler& Promises::scheduler() { return realm_.scheduler_as<PromiseScheduler>(); }

Object& Promises::constructor() { return realm_.intrinsic(promise_constructor); }

bool Promises::is_stock(const PromiseObject& promise) const {
  return realm_.has_stock_builtins && promise.prototype == prototype_ && promise.entries().empty();
}

PromiseObject* Promises::add(Rule origin) {
  realm_.budget.spend_memory(kSchedulerBytesPerItem);
  if (prototype_ == nullptr) prototype_ = &realm_.intrinsic(promise_prototype);
  realm_.recorder.make_promise();
  return all_.emplace_back(
      realm_.heap.make<PromiseObject>(prototype_, static_cast<PromiseId>(all_.size()), origin));
}

std::pair<PromiseObject*, ResolverId> Promises::create(Rule origin) {
  PromiseObject* promise = add(origin);
  return {promise, scheduler().create_promise(promise->id)};
}

Capability Promises::new_capability(Rule origin) {
  const auto [promise, resolver] = create(origin);
  return {promise, resolver};
}

Capability Promises::new_capability(Value maker, Rule origin) {
  if (!is_constructor(maker))
    realm_.raise("TypeError"_name, describe_thrown(realm_, maker) + " is not a constructor");
  if (maker.object() == &constructor()) return new_capability(origin);
  Array* functions = realm_.new_array(std::array<Value, 2>());
  Native* executor = realm_.new_native(take_functions, functions);
  executor->length = 2;
  const Value promise =
      value_of(realm_.machine.construct(maker, std::array<Value, 1>{executor}, *maker.object()));
  if (!is_callable(functions->at(0)) || !is_callable(functions->at(1)))
    realm_.raise("TypeError"_name, "Promise resolve or reject function is not callable");
  return {promise, std::nullopt, functions->at(0), functions->at(1)};
}

void Promises::settle(ResolverId resolver, Completion result) {
  if (result.threw) {
    scheduler().reject(resolver, result.value);
  } else {
    scheduler().resolve(resolver, result.value);
  }
}

Completion Promises::settle(const Capability& capability, Completion result) {
  if (!capability.resolver)
    return realm_.machine.call(result.threw ? capability.reject : capability.resolve, {},
                               {result.value});
  settle(*capability.resolver, result);
  return {};
}

Value Promises::resolve_function(ResolverId resolver) {
  return realm_.new_native(settle_through_function<false>, {}, resolver);
}

Value Promises::reject_function(ResolverId resolver) {
  return realm_.new_native(settle_through_function<true>, {}, resolver);
}

void Promises::make_functions(Capability& capability) {
  if (!capability.resolver) return;
  capability.resolve = resolve_function(*capability.resolver);
  capability.reject = reject_function(*capability.resolver);
}

Value Promises::resolved(Value maker, Value value, Rule origin) {
  if (const auto* promise = as<PromiseObject>(value)) {
    const Value made_by =
        is_stock(*promise) ? &constructor() : get(realm_, value, "constructor"_name);
    if (strictly_equal(realm_, made_by, maker)) return value;
    realm_.recorder.cite(Rule::ForeignPromise, kNoWork);
  }
  const Capability capability = new_capability(maker, origin);
  value_of(settle(capability, {value}));
  return capability.promise;
}

PromiseObject* Promises::resolved(Value value, Rule origin) {
  return as<PromiseObject>(resolved(&constructor(), value, origin));
}

Value Promises::species_of(Value promise) {
  if (const auto* native = as<PromiseObject>(promise); native != nullptr && is_stock(*native))
    return &constructor();
  const Value maker = get(realm_, promise, "constructor"_name);
  if (maker.is_undefined()) return &constructor();
  const Value species = get(realm_, &require_object(realm_, maker), "Symbol.species"_name);
  if (species.is_nullish()) return &constructor();
  if (!is_constructor(species))
    realm_.raise("TypeError"_name, "object.constructor[Symbol.species] is not a constructor");
  return species;
}

WorkId Promises::add_job(Work work, const Handlers& handlers) {
  work.callback_line = realm_.line_of(handlers.first);
  const WorkId id = realm_.add_work(work);
  handlers_.resize(id);
  handlers_.push_back(handlers);
  return id;
}

WorkId Promises::add_reaction(const Handlers& handlers, Rule origin) {
  const bool only_catches = !is_callable(handlers.first) && is_callable(handlers.second);
  return add_job(
      {.source = Source::Microtask, .rule = origin, .api = api_of_reaction(origin, only_catches)},
      handlers);
}

// The trace shows a reaction as enqueued once it is both attached and settled, whatever the
// scheduler then does with it.
void Promises::attach(PromiseObject& promise, WorkId reaction, std::optional<PromiseId> derived) {
  const Rule rule = realm_.recorder.work(reaction).rule;
  realm_.recorder.record(EventKind::Attach, reaction, promise.id, rule);
  if (promise.settled) {
    if (promise.late_handler.work == kNoWork)
      promise.late_handler = {realm_.recorder.current(), realm_.recorder.last_line()};
    realm_.recorder.record(EventKind::Enqueue, reaction, 0, rule);
  } else {
    WorkId& link = promise.last_reaction == kNoWork
                       ? promise.first_reaction
                       : handlers_[promise.last_reaction].next_reaction;
    link = promise.last_reaction = reaction;
  }
  scheduler().then(promise.id, reaction, derived);
}

void Promises::react(PromiseObject& promise, Value on_fulfilled, Value on_rejected, Rule origin,
                     const Capability& capability) {
  const Capability* kept =
      capability.promise.is_undefined() ? nullptr : realm_.heap.make<Capability>(capability);
  // Anything else would be taken for a frame that awaits.
  attach(
      promise,
      add_reaction({is_callable(on_fulfilled) ? on_fulfilled : Value(), on_rejected, kept}, origin),
      std::nullopt);
}

Value Promises::then(PromiseObject& promise, Value on_fulfilled, Value on_rejected, Rule origin) {
  if (const Value species = species_of(&promise); species.object() != &constructor()) {
    const Capability capability = new_capability(species, origin);
    react(promise, on_fulfilled, on_rejected, origin, capability);
    return capability.promise;
  }
  const WorkId reaction =
      add_reaction({is_callable(on_fulfilled) ? on_fulfilled : Value(), on_rejected}, origin);
  PromiseObject* derived = add(origin);
  attach(promise, reaction, derived->id);
  return derived;
}

Completion promise_then(const Call& call) {
  return {call.realm.promises.then(receiver<PromiseObject>(call), call[0], call[1],
                                   Rule::ReactionOrder)};
}

Completion Promises::call_then(Value then_function, Value thenable, Value on_fulfilled,
                               Value on_rejected, Rule origin) {
  auto* promise = as<PromiseObject>(thenable);
  const Native* native = as<Native>(then_function);
  // The same as calling the built-in, except that the reaction keeps its origin.
  if (promise != nullptr && native != nullptr && native->function == promise_then)
    return attempt([&] { return then(*promise, on_fulfilled, on_rejected, origin); });
  return realm_.machine.call(then_function, thenable, {on_fulfilled, on_rejected});
}

Completion Promises::invoke_then(Value thenable, Value on_fulfilled, Value on_rejected,
                                 Rule origin) {
  return call_then(get(realm_, thenable, "then"_name), thenable, on_fulfilled, on_rejected, origin);
}

void Promises::await(Value awaited, Coroutine& coroutine, Rule origin) {
  PromiseObject* promise = resolved(awaited, origin);
  const WorkId reaction = add_job(
      {.source = Source::Microtask, .rule = origin, .api = api_of_await(origin)}, {&coroutine, {}});
  Work& work = realm_.recorder.work(reaction);
  work.callback_line = work.line;
  attach(*promise, reaction, std::nullopt);
}

bool Promises::only_passes_on(WorkId job, bool rejected) const {
  const Handlers& handlers = handlers_[job];
  if (realm_.recorder.work(job).is_thenable_job) {
    const auto* adopted = as<PromiseObject>(handlers.second);
    return adopted != nullptr && is_stock(*adopted);
  }
  return as<Coroutine>(handlers.first) == nullptr && handlers.capability == nullptr &&
         !is_callable(rejected ? handlers.second : handlers.first);
}

Completion Promises::run_reaction(WorkId reaction, Completion outcome) {
  const Handlers handlers = handlers_[reaction];
  const Value handler = outcome.threw ? handlers.second : handlers.first;
  realm_.begin(reaction);
  if (auto* coroutine = as<Coroutine>(handlers.first)) {
    resume_after_await(realm_, *coroutine, outcome);
  } else if (is_callable(handler)) {
    realm_.recorder.work(reaction).callback_line = realm_.line_of(handler);
    outcome = realm_.machine.call(handler, {}, {outcome.value});
  }
  if (handlers.capability != nullptr && settle(*handlers.capability, outcome).threw)
    realm_.refuse("a throw from the resolve or reject function of a promise of your own",
                  "catch it there");
  realm_.end();
  return outcome;
}

Resolution Promises::examine(PromiseId promise, Value resolution) {
  if (resolution.is_primitive()) return {{resolution}};
  const Completion then_function = attempt([&] { return get(realm_, resolution, "then"_name); });
  if (then_function.threw) return {then_function};
  if (!is_callable(then_function.value)) return {{resolution}};
  const Rule origin = all_[promise]->origin;
  const Rule rule =
      origin != Rule::ReactionOrder && origin != Rule::SyncStart ? origin : Rule::ResolveThenable;
  const WorkId job =
      add_job({.source = Source::Microtask,
               .rule = rule,
               .is_thenable_job = true,
               .api = all_[promise]->is_of_async_function ? "async function's thenable job"
                                                          : "thenable job"},
              {then_function.value, resolution});
  realm_.recorder.record(EventKind::Enqueue, job, 0, rule);
  return {{}, job};
}

Completion Promises::run_thenable_job(WorkId job, ResolverId resolver) {
  const Handlers thenable = handlers_[job];
  realm_.begin(job);
  const Completion result = call_then(thenable.first, thenable.second, resolve_function(resolver),
                                      reject_function(resolver), realm_.recorder.work(job).rule);
  realm_.end();
  return result;
}

void Promises::settled(PromiseId id, Completion outcome) {
  PromiseObject& promise = *all_[id];
  promise.settled = true;
  promise.outcome = outcome;
  Recorder& recorder = realm_.recorder;
  recorder.record(outcome.threw ? EventKind::Reject : EventKind::Fulfill, recorder.current(), id,
                  promise.origin);
  recorder.note_outcome(id, outcome.value);
  promise.settler = {recorder.current(), recorder.last_line()};
  for (WorkId reaction = std::exchange(promise.first_reaction, kNoWork); reaction != kNoWork;
       reaction = handlers_[reaction].next_reaction) {
    recorder.record(EventKind::Enqueue, reaction, 0, recorder.work(reaction).rule);
  }
}

}  // namespace loopcheck
