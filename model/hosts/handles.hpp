#pragma once

#include "model/hosts/runtime.hpp"
#include "model/vm/operations.hpp"

// Cancelling, and the numbers by which browsers let a program name its pending work.
namespace loopcheck {

inline void cancel(Runtime& runtime, WorkId work) {
  runtime.recorder.record(EventKind::Cancel, work);
  runtime.scheduler_as<TaskScheduler>().cancel(work, runtime.recorder.work(work).source);
}

WorkId start_timer(Runtime& runtime, Work timer, const Steps& steps);
void set_ref(Runtime& runtime, WorkId work, bool ref);

inline Value number_for(std::vector<WorkId>& numbered, WorkId work) {
  numbered.push_back(work);
  return Value::count(numbered.size());
}

/// A number that names nothing is ignored.
inline void cancel_numbered(const Call& call, const std::vector<WorkId>& numbered) {
  const std::int32_t number =
      call[0].type() < Value::Type::Symbol ? to_int32(to_number(runtime_of(call), call[0])) : 0;
  if (number >= 1 && number <= std::ssize(numbered))
    cancel(runtime_of(call), numbered[static_cast<std::size_t>(number - 1)]);
}

}  // namespace loopcheck
