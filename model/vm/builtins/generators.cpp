// Generators, and the request queue of async ones.
#include "model/vm/iteration.hpp"

namespace loopcheck {
namespace {

using State = Coroutine::State;

struct Generator : Coroutine {
  static constexpr Brand kBrand{&Coroutine::kBrand};
  using Coroutine::Coroutine;
};

struct AsyncGenerator : Coroutine {
  static constexpr Brand kBrand{&Coroutine::kBrand};
  using Coroutine::Coroutine;

  struct Request {
    Resumption how;
    Value value;
    Capability capability;
    Request* next = nullptr;
  };

  Request* first = nullptr;
  Request* last = nullptr;
  /// It is done, and is answering the requests that are left.
  bool is_draining = false;
};

Resumption resumption_for(const Call& call) {
  if (call.name() == "next"_name) return Resumption::Next;
  return call.name() == "throw"_name ? Resumption::Throw : Resumption::Return;
}

// GeneratorResume and GeneratorResumeAbrupt
Completion resume_generator(const Call& call) {
  auto& generator = receiver<Generator>(call);
  const Resumption how = resumption_for(call);
  if (generator.state == State::Running)
    call.realm.raise("TypeError"_name, "Generator is already running");
  if (generator.state == State::Unstarted && how != Resumption::Next) generator.state = State::Done;
  Completion result{how == Resumption::Next ? Value() : call[0], how == Resumption::Throw};
  if (generator.state != State::Done) result = call.realm.machine.resume(generator, how, call[0]);
  // A yield gives its own result object, since `yield*` passes on the one that it got.
  if (result.threw || generator.state == State::Yielded) return result;
  return {new_result(call.realm, result.value, true)};
}

// AsyncGeneratorCompleteStep
void complete_step(Realm& realm, AsyncGenerator& generator, Completion outcome, bool is_done) {
  const AsyncGenerator::Request& request = *std::exchange(generator.first, generator.first->next);
  realm.promises.settle(
      request.capability,
      outcome.threw ? outcome : Completion{new_result(realm, outcome.value, is_done)});
}

void drain_queue(Realm& realm, AsyncGenerator& generator);

template <bool Rejected>
Completion finish_return(const Call& call) {
  auto& generator = *as<AsyncGenerator>(call.callee.value);
  complete_step(call.realm, generator, {call[0], Rejected}, true);
  drain_queue(call.realm, generator);
  return {};
}

// AsyncGeneratorDrainQueue and AsyncGeneratorAwaitReturn
void drain_queue(Realm& realm, AsyncGenerator& generator) {
  generator.is_draining = true;
  while (const AsyncGenerator::Request* request = generator.first) {
    Completion outcome{request->how == Resumption::Next ? Value() : request->value,
                       request->how == Resumption::Throw};
    if (request->how == Resumption::Return) {
      outcome =
          attempt([&] { return realm.promises.resolved(request->value, Rule::AsyncGenerator); });
      if (!outcome.threw) {
        return realm.promises.react(
            *as<PromiseObject>(outcome.value), realm.new_native(finish_return<false>, &generator),
            realm.new_native(finish_return<true>, &generator), Rule::AsyncGenerator, {});
      }
    }
    complete_step(realm, generator, outcome, true);
  }
  generator.is_draining = false;
}

// AsyncGeneratorStart and AsyncGeneratorYield
void run_async_generator(Realm& realm, AsyncGenerator& generator, Resumption how, Value value) {
  while (true) {
    const Completion result = realm.machine.resume(generator, how, value);
    if (generator.state == State::Awaiting) return;
    if (generator.state == State::Done) {
      generator.is_draining = true;
      complete_step(realm, generator, result, true);
      return drain_queue(realm, generator);
    }
    generator.state = State::Running;
    complete_step(realm, generator, result, false);
    generator.state = State::Yielded;
    if (generator.first == nullptr) return;
    how = generator.first->how;
    value = generator.first->value;
  }
}

// %AsyncGeneratorPrototype%'s next, return and throw
Completion enqueue_request(const Call& call) {
  Realm& realm = call.realm;
  const Capability capability = realm.promises.new_capability(Rule::AsyncGenerator);
  auto* generator = as<AsyncGenerator>(call.self);
  if (generator == nullptr) {
    realm.promises.settle(capability,
                          {realm.engine_error("TypeError"_name, "Illegal invocation"), true});
    return {capability.promise};
  }
  auto* request =
      realm.heap.make<AsyncGenerator::Request>(resumption_for(call), call[0], capability);
  generator->last = (generator->first == nullptr ? generator->first : generator->last->next) =
      request;
  if (generator->state == State::Unstarted && request->how != Resumption::Next)
    generator->state = State::Done;
  if (generator->state == State::Unstarted || generator->state == State::Yielded) {
    run_async_generator(realm, *generator, request->how, request->value);
  } else if (generator->state == State::Done && !generator->is_draining) {
    drain_queue(realm, *generator);
  }
  return {capability.promise};
}

}  // namespace

Coroutine& new_generator(Realm& realm, const Closure& function) {
  const bool is_async = function.code->is_async;
  const Value chosen = get(realm, const_cast<Closure*>(&function), "prototype"_name);
  Object* prototype = chosen.is_primitive() ? &realm.intrinsic(is_async ? async_generator_prototype
                                                                        : generator_prototype)
                                            : chosen.object();
  if (is_async)
    return *realm.heap.make<AsyncGenerator>(realm.heap, prototype, function,
                                            AsyncGenerator::kBrand);
  return *realm.heap.make<Generator>(realm.heap, prototype, function, Generator::kBrand);
}

void resume_after_await(Realm& realm, Coroutine& coroutine, Completion outcome) {
  const Resumption how = outcome.threw ? Resumption::Throw : Resumption::Next;
  if (auto* generator = as<AsyncGenerator>(&coroutine))
    return run_async_generator(realm, *generator, how, outcome.value);
  realm.machine.resume(coroutine, how, outcome.value);
}

const Blueprint& iterator_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .method("Symbol.iterator", 0, return_self)
          .lacks("constructor drop every filter find flatMap forEach map reduce some take toArray");
  return blueprint;
}

const Blueprint& generator_prototype() {
  static const Blueprint blueprint =
      Blueprint(iterator_prototype)
          .intrinsic("constructor", generator_function_prototype, kReadOnly)
          .methods("next return throw", 1, resume_generator)
          .tag("Generator");
  return blueprint;
}

const Blueprint& generator_function_prototype() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .computed("constructor", unusable_function_constructor, kReadOnly)
          .intrinsic("prototype", generator_prototype, kReadOnly)
          .tag("GeneratorFunction");
  return blueprint;
}

const Blueprint& async_iterator_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype).method("Symbol.asyncIterator", 0, return_self);
  return blueprint;
}

const Blueprint& async_generator_prototype() {
  static const Blueprint blueprint =
      Blueprint(async_iterator_prototype)
          .intrinsic("constructor", async_generator_function_prototype, kReadOnly)
          .methods("next return throw", 1, enqueue_request)
          .tag("AsyncGenerator");
  return blueprint;
}

const Blueprint& async_generator_function_prototype() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .computed("constructor", unusable_function_constructor, kReadOnly)
          .intrinsic("prototype", async_generator_prototype, kReadOnly)
          .tag("AsyncGeneratorFunction");
  return blueprint;
}

}  // namespace loopcheck
