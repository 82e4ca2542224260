#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/runtime/objects.hpp"

// What the core of the interpreter needs from the host APIs under model/builtins/.
namespace loopcheck {

struct DomNode;
struct EventTarget;
struct Observer;

struct ProcessListener {
  Symbol event;
  Value callback;
  bool once;
  std::uint32_t label;
};

/// The host's objects in one run. They are made when first used.
struct HostState {
  EventTarget* window = nullptr;
  DomNode* document = nullptr;
  DomNode* body = nullptr;
  std::vector<Observer*> observers;
  std::vector<ProcessListener> process_listeners;
  /// The work behind the numbers that setTimeout and its like return, which count from 1.
  std::vector<WorkId> timers;
  std::vector<WorkId> frame_callbacks;
  std::vector<WorkId> idle_callbacks;
  PortId port_count = 0;
  std::uint32_t listener_count = 0;
  /// A throw in an error listener is not reported to the listeners again.
  bool reporting_error = false;
};

void report_error_to_window(Runtime& runtime, Value thrown);
void report_rejection_to_window(Runtime& runtime, PromiseObject& promise, bool handled);
Value new_idle_deadline(Runtime& runtime, bool timed_out);
void expect_click(Runtime& runtime, Value get_target, double millis);
void notify_observer(Runtime& runtime, ObserverId id);

void report_error_to_process(Runtime& runtime, Value thrown);
void report_rejection_to_process(Runtime& runtime, PromiseObject& promise, bool handled);
/// Node's EventTarget rethrows a listener's error from a tick.
void rethrow_in_a_tick(Runtime& runtime, Value thrown);
Value load_module(Runtime& runtime, std::u16string_view name);

/// Logs what the C++ code around the loop is told.
void report_to_embedder(Runtime& runtime, std::string_view what, Value value);

}  // namespace loopcheck
