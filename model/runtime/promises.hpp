#pragma once

#include <utility>
#include <vector>

#include "model/runtime/objects.hpp"

namespace loopcheck {

/// Connects promise objects and their handlers to the scheduler's state machine. `origin` is the
/// rule that gives a promise's jobs their cost; it ends up in the trace.
class Promises {
 public:
  explicit Promises(Runtime& runtime);

  std::pair<PromiseObject*, ResolverId> create(Rule origin);
  /// Resolves, or rejects if `result` is a throw.
  void settle(ResolverId resolver, Completion result);
  Value resolve_function(ResolverId resolver);
  Value reject_function(ResolverId resolver);
  /// ECMA-262 PromiseResolve.
  PromiseObject* resolved(Value value, Rule origin);
  PromiseObject* then(PromiseObject& promise, Value on_fulfilled, Value on_rejected, Rule origin);
  /// Calls whatever `then` the value has.
  Completion invoke_then(Value thenable, Value on_fulfilled, Value on_rejected, Rule origin);
  void await(Value awaited, Coroutine& coroutine);
  PromiseObject& operator[](PromiseId id) { return *all_[id]; }

  // The promise half of the Host interface.
  Completion run_reaction(WorkId reaction, Completion outcome);
  Resolution classify(PromiseId promise, Value resolution);
  WorkId new_thenable_job(PromiseId promise, Value thenable);
  Completion run_thenable_job(WorkId job, ResolverId resolver);
  void settled(PromiseId id, Completion outcome);

 private:
  PromiseObject* add(Rule origin);
  void attach(PromiseObject& promise, WorkId reaction, std::optional<PromiseId> derived);
  Completion call_then(Value then_function, Value thenable, Value on_fulfilled, Value on_rejected,
                       Rule origin);

  Runtime& runtime_;
  std::vector<PromiseObject*> all_;
};

}  // namespace loopcheck
