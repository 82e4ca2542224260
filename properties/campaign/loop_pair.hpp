#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace loopcheck {

/// One call of the loop's C++ API.
struct LoopCommand {
  enum class Action : std::uint8_t {
    Task,
    Microtask,
    Timeout,
    Interval,
    Burst,
    Cancel,
    Restart,
    Advance,
    Step
  };
  static constexpr unsigned kActionCount = static_cast<unsigned>(Action::Step) + 1;

  Action action = Action::Task;
  /// A delay in ms, a time in µs, a count, or how many handles back to go.
  std::uint64_t amount = 0;
  /// Which of the bodies the callback runs.
  std::uint8_t body = 0;
};

std::ostream& operator<<(std::ostream& out, const LoopCommand& command);

/// Drives the optimized Loop and the reference with the same calls, on a real clock that moves
/// unannounced or on a virtual one. It reaches
/// what programs reach badly: stale handles, cancels from inside callbacks, huge delays and jumps
/// in time, and pools that grow during a callback.
class LoopPair {
 public:
  using Bodies = std::vector<std::vector<LoopCommand>>;

  /// A body may schedule itself: after a fixed number of calls, callbacks only log.
  LoopPair(Bodies bodies, bool has_real_clock);
  LoopPair(const LoopPair&) = delete;
  LoopPair& operator=(const LoopPair&) = delete;
  ~LoopPair();

  /// These return how the two differ, if they do.
  std::optional<std::string> apply(const LoopCommand& command);
  std::optional<std::string> run_to_end();

 private:
  struct Sides;

  std::unique_ptr<Sides> sides_;
};

/// Reads any bytes as bodies and commands, and applies them.
std::optional<std::string> drive_loops(std::span<const std::uint8_t> bytes);

}  // namespace loopcheck
