#pragma once

#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "model/vm/blueprint.hpp"

// What the hosts' files need from each other.
namespace loopcheck {

struct DomNode;
struct EventTarget;
struct Observer;
class Runtime;

struct ProcessListener {
  Symbol event;
  Value callback;
  bool once;
  std::uint32_t label;
};

/// The host's objects in one run. They are made when first used.
struct HostState {
  /// Frame callbacks that cannot show the time that they get.
  std::set<const FunctionCode*> timeless_callbacks;
  DomNode* document = nullptr;
  DomNode* body = nullptr;
  std::vector<Observer*> observers;
  std::vector<ProcessListener> process_listeners;
  /// The work behind the numbers that setTimeout and its like return, which count from 1.
  std::vector<WorkId> timers;
  std::vector<WorkId> frame_callbacks;
  std::vector<WorkId> idle_callbacks;
  /// The evaluation of a module that awaits.
  PromiseObject* module = nullptr;
  std::optional<int> exit_code;
  bool is_exiting = false;
  bool has_load_events = false;
  PortId port_count = 0;
  std::uint32_t listener_count = 0;
  /// A throw in an error listener is not reported to the listeners again.
  bool reporting_error = false;
};

// globals.cpp
const Blueprint& global_members();
Completion get_global_object(const Call& call);
/// Of an object of the host that has only the properties that it is given.
const Blueprint& record_prototype();
const Blueprint& contents_prototype();
/// Raises a TypeError for too few, as the web's APIs do.
void require_arguments(const Call& call, std::size_t count);
/// Raises a TypeError, which in Node has a code, unless the value can be called.
Value require_callback(Runtime& runtime, Value value);
[[noreturn]] void raise_wrong_type(Runtime& runtime, const std::string& message);

// Each of these is in the file of its name.
void add_abort_globals(Blueprint& global);
void add_clock_globals(Blueprint& global);
void add_console_globals(Blueprint& global);
void add_cpp_globals(Blueprint& global);
void add_dom_globals(Blueprint& global);
void add_event_globals(Blueprint& global);
void add_module_globals(Blueprint& global);
void add_port_globals(Blueprint& global);
void add_posted_task_globals(Blueprint& global);
void add_timer_globals(Blueprint& global);
void add_window_globals(Blueprint& global);

// Node's modules
Value load_module(Runtime& runtime, std::u16string_view name);
/// What their libraries may use.
const Blueprint& node_helpers();
const Blueprint& perf_hooks_module();
const Blueprint& process_module();
const Blueprint& timers_module();
const Blueprint& timers_promises_module();
const Blueprint& worker_threads_module();

void report_error_to_window(Runtime& runtime, Value thrown);
void report_rejection_to_window(Runtime& runtime, PromiseObject& promise, bool handled);
Value new_idle_deadline(Runtime& runtime, bool timed_out);
EventTarget& document_target(Runtime& runtime);
void queue_click(Runtime& runtime, Value get_target, double millis);
void notify_observer(Runtime& runtime, ObserverId id);
void queue_load_events(Runtime& runtime);
/// Refuses a listener for an event that a real page would fire, and that this one would not.
void check_page_event(Runtime& runtime, const EventTarget& target, Symbol type);

void report_error_to_process(Runtime& runtime, Value thrown);
void report_rejection_to_process(Runtime& runtime, PromiseObject& promise, bool handled);
/// Node's EventTarget rethrows a listener's error from a tick.
void rethrow_in_a_tick(Runtime& runtime, Value thrown);
std::optional<WorkId> new_process_event(Runtime& runtime, Symbol event);
int final_exit_code(const Runtime& runtime);

/// Logs what the C++ code around the loop is told.
void report_to_embedder(Runtime& runtime, std::string_view what, Value value);

}  // namespace loopcheck
