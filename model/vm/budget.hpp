#pragma once

#include <cstdint>

#include "model/run.hpp"

namespace loopcheck {

enum class Resource : std::uint8_t {
  Steps,
  Jobs,
  Tasks,
  Memory,
  CallDepth,
  NativeDepth,
  StringLength,
  ValueDepth
};

/// Thrown to end a run.
struct OverBudget {
  Resource resource;
};

/// How deep arrays and objects may nest when they are turned into text.
inline constexpr std::size_t kMaxValueDepth = 500;

class Budget {
 public:
  explicit Budget(const Limits& limits) : limits_(limits), steps_left_(limits.steps) {}

  void spend_steps(std::size_t count) {
    steps_left_ -= static_cast<std::int64_t>(count);
    if (steps_left_ < 0) throw OverBudget{Resource::Steps};
  }
  void spend_memory(std::size_t bytes) {
    memory_ += static_cast<std::int64_t>(bytes);
    if (memory_ > limits_.memory) throw OverBudget{Resource::Memory};
  }
  void begin(Source source);
  std::int64_t steps_spent() const { return limits_.steps - steps_left_; }
  std::uint64_t callbacks_begun() const { return callbacks_; }

  /// Says in the run what ran out, what seems to be endless, and what never got its turn.
  void diagnose(Resource resource, Run& run) const;

 private:
  std::string describe(Resource resource) const;

  Limits limits_;
  std::int64_t steps_left_;
  std::int64_t memory_ = 0;
  std::int64_t jobs_in_a_row_ = 0;
  std::int64_t tasks_ = 0;
  std::uint64_t callbacks_ = 0;
  std::int64_t steps_before_callback_ = 0;
  std::int64_t steps_before_task_ = 0;
};

}  // namespace loopcheck
