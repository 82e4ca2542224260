#pragma once

#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"

// Cancelling, and the numbers by which browsers let a program name its pending work.
namespace loopcheck {

inline void cancel(Runtime& runtime, WorkId work) {
  runtime.recorder.record(EventKind::Cancel, work);
  runtime.scheduler->cancel(work, runtime.recorder.work(work).source);
}

inline Value number_for(std::vector<WorkId>& numbered, WorkId work) {
  numbered.push_back(work);
  return Value::count(numbered.size());
}

/// A number that names nothing is ignored.
inline void cancel_numbered(const Call& call, const std::vector<WorkId>& numbered) {
  const std::int32_t number =
      call[0].is_primitive() ? to_int32(to_number(call.runtime, call[0])) : 0;
  if (number >= 1 && number <= std::ssize(numbered))
    cancel(call.runtime, numbered[static_cast<std::size_t>(number - 1)]);
}

}  // namespace loopcheck
