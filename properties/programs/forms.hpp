#pragma once

#include <string>
#include <vector>

#include "properties/programs/features.hpp"

// The parts of the fixed programs. In their text, `log` stands for `console.log`.
namespace loopcheck {

/// One way to call an API.
struct Form {
  enum class Use : std::uint8_t {
    /// From each kind of callback, beside a ruler of jobs and tasks.
    Everywhere,
    /// Once, as it is.
    Whole,
    /// The same, and on an engine with a process to itself: it is about how that starts or ends, or
    /// about the times of its timers.
    Alone,
    AloneAsModule,
  };

  std::string name;
  std::vector<Feature> needs;
  std::string text;
  Use use = Use::Everywhere;
  /// Narrows what the features allow.
  ProfileSet profiles = kInScripts;
  /// How many timers or immediates it queues at once, if that is its point.
  int queued_tasks = 0;
  /// It never ends unless jobs run between its timers.
  bool needs_checkpoints = false;
};

std::vector<Form> promise_forms();
std::vector<Form> task_forms();
std::vector<Form> event_forms();
/// Long queues, long drains and long waits, and the start and end of a process.
std::vector<Form> whole_programs();
std::vector<Form> adapter_programs();

}  // namespace loopcheck
