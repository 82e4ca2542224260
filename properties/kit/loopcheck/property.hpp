#pragma once

#include <rapidcheck.h>

#include <iosfwd>
#include <loopcheck/adapter.hpp>
#include <string>
#include <string_view>
#include <vector>

// For properties of your own: programs to generate, and what your loop does with them.
namespace loopcheck {

struct TestCase;

namespace kit {

/// A program. Printed, it is a file that every loopcheck command reads.
class Case {
 public:
  /// Throws std::runtime_error, with the place, for a text outside the language.
  static Case parse(const std::string& text);
  explicit Case(TestCase test);

  const TestCase& test() const { return *test_; }

 private:
  std::shared_ptr<const TestCase> test_;
};

std::ostream& operator<<(std::ostream& out, const Case& program);

struct Step {
  enum class Kind : std::uint8_t { Enqueue, Cancel, Restart, Begin, End, Log };

  Kind kind;
  /// Numbers the callback that the step is about, from 0 for the script.
  std::uint32_t work;
  /// "script", "immediate" or "message" for a task, "timer", "microtask", "tick", "frame" or
  /// "rejection".
  std::string_view source;
  /// By the adapter's clock, from the start of the run.
  std::chrono::microseconds time;
  /// What the loop was given for a timer.
  std::chrono::milliseconds delay;
  /// For example "run setTimeout of 2 ms (line 1)".
  std::string text;
};

struct BrokenRule {
  std::string_view rule;
  std::string explanation;
};

struct Execution {
  std::vector<Step> trace;
  /// What the program logged, line by line.
  std::vector<std::string> output;
  /// The first violation of each invariant that the contract leaves in force, the earliest first.
  std::vector<BrokenRule> violations;
  /// Why the program did not run to its end, if the loop is not at fault.
  std::string discarded;
};

rc::Gen<Case> programs_for(const Subject& subject, Area area);
Execution run_on(const Subject& subject, const Case& program);

/// Programs that use only what the adapter has. They shrink as ours do.
template <class Adapter>
rc::Gen<Case> programs(Area area = Area::Everything) {
  return programs_for(kSubject<Adapter>, area);
}

/// Runs a program from the first callback of a new adapter, in this process.
template <class Adapter>
Execution run(const Case& program) {
  return run_on(kSubject<Adapter>, program);
}

}  // namespace kit
}  // namespace loopcheck
