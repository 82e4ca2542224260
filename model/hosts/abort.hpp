#pragma once

#include "model/hosts/events.hpp"

namespace loopcheck {

struct AbortSignal : EventTarget {
  static constexpr Brand kBrand{&EventTarget::kBrand};
  AbortSignal(Runtime& runtime, Intrinsic type);

  bool is_aborted = false;
  Value reason;
  /// Functions to call before the event.
  Array* algorithms;
  /// For one that AbortSignal.any made, those that it follows; for those, the ones that follow.
  Array* sources = nullptr;
  Array* dependents;

  // Only a TaskController's signal has these.
  std::optional<Priority> priority;
  bool is_changing_priority = false;
  Array* posted_tasks = nullptr;
};

const Blueprint& abort_controller_constructor();
const Blueprint& abort_controller_prototype();
const Blueprint& abort_signal_prototype();
/// Makes what `new AbortController` or its subclass gives.
Object* new_controller(const Call& call, AbortSignal& signal);
AbortSignal& signal_of_controller(const Call& call);

/// The `signal` of an options object, or null if it has none.
AbortSignal* signal_option(Runtime& runtime, Value options);
void on_abort(Runtime& runtime, AbortSignal& signal, Value function);
Error* new_dom_exception(Runtime& runtime, std::string_view name, const std::string& message);

}  // namespace loopcheck
