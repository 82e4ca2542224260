#pragma once

#include <utility>
#include <vector>

#include "model/vm/objects.hpp"

namespace loopcheck {

/// A promise and the means to settle it: a resolver of the scheduler's, or else the functions that
/// another constructor gave its executor.
struct Capability {
  Value promise;
  std::optional<ResolverId> resolver = {};
  Value resolve = {};
  Value reject = {};
};

/// Connects promise objects and their handlers to the scheduler's state machine. `origin` is the
/// rule that gives a promise's jobs their cost; it ends up in the trace.
class Promises {
 public:
  explicit Promises(Realm& realm);

  std::pair<PromiseObject*, ResolverId> create(Rule origin);
  Capability new_capability(Rule origin);
  /// ECMA-262 NewPromiseCapability.
  Capability new_capability(Value constructor, Rule origin);
  /// Resolves, or rejects if `result` is a throw.
  void settle(ResolverId resolver, Completion result);
  Completion settle(const Capability& capability, Completion result);
  Value resolve_function(ResolverId resolver);
  Value reject_function(ResolverId resolver);
  /// Gives the capability its two functions, if it has none yet.
  void make_functions(Capability& capability);

  /// ECMA-262 PromiseResolve.
  Value resolved(Value constructor, Value value, Rule origin);
  PromiseObject* resolved(Value value, Rule origin);
  /// ECMA-262 SpeciesConstructor.
  Value species_of(Value promise);
  /// Promise.prototype.then.
  Value then(PromiseObject& promise, Value on_fulfilled, Value on_rejected, Rule origin);
  /// ECMA-262 PerformPromiseThen. A capability with no promise stands for none.
  void react(PromiseObject& promise, Value on_fulfilled, Value on_rejected, Rule origin,
             const Capability& capability);
  /// Calls whatever `then` the value has.
  Completion invoke_then(Value thenable, Value on_fulfilled, Value on_rejected, Rule origin);
  void await(Value awaited, Coroutine& coroutine, Rule origin);
  PromiseObject& operator[](PromiseId id) { return *all_[id]; }

  // The promise half of the Host interface.
  bool only_passes_on(WorkId job, bool rejected) const;
  Completion run_reaction(WorkId reaction, Completion outcome);
  Resolution examine(PromiseId promise, Value resolution);
  Completion run_thenable_job(WorkId job, ResolverId resolver);
  void settled(PromiseId id, Completion outcome);

 private:
  /// A reaction's two handlers; an await's frame; or a thenable job's `then` and thenable.
  struct Handlers {
    Value first;
    Value second;
    const Capability* capability = nullptr;
    WorkId next_reaction = kNoWork;
  };

  PromiseScheduler& scheduler();
  Object& constructor();
  /// Whether its `constructor` is sure to be Promise, and that its own species.
  bool is_stock(const PromiseObject& promise) const;
  PromiseObject* add(Rule origin);
  WorkId add_job(Work work, const Handlers& handlers);
  WorkId add_reaction(const Handlers& handlers, Rule origin);
  void attach(PromiseObject& promise, WorkId reaction, std::optional<PromiseId> derived);
  Completion call_then(Value then_function, Value thenable, Value on_fulfilled, Value on_rejected,
                       Rule origin);

  Realm& realm_;
  Object* prototype_ = nullptr;
  std::vector<PromiseObject*> all_;
  /// By work.
  std::vector<Handlers> handlers_;
};

/// The code of Promise.prototype.then.
Completion promise_then(const Call& call);

}  // namespace loopcheck
