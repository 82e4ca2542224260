#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "model/run.hpp"
#include "properties/programs/generate.hpp"

namespace loopcheck {

/// Applies the first simplification that `still_fails` accepts, until there is none. Candidates are
/// valid for the case's profile, and have the positions of their printed text, as does the result.
/// Once `stop` is set, it returns the smallest case so far.
TestCase shrink(const TestCase& test, const std::function<bool(const TestCase&)>& still_fails,
                const std::atomic<bool>* stop = nullptr);

/// The same, for a check that is cheaper in bulk. `pick` gets up to `width` simplifications at a
/// time, and returns the index of one that still fails.
using Pick = std::function<std::optional<std::size_t>(std::span<const TestCase>)>;
TestCase shrink_in_bulk(const TestCase& test, std::size_t width, const Pick& pick,
                        const std::atomic<bool>* stop = nullptr);

/// Yields each valid case that is one step simpler, the boldest steps first.
class Simplifications {
 public:
  explicit Simplifications(const TestCase& test);
  std::optional<TestCase> next();

 private:
  struct Shared;

  std::shared_ptr<const Shared> shared_;
  std::size_t position_ = 0;
};

/// Whether a shrunk program's run has picked up no error or endless loop of its own.
bool is_as_clean(const Run& shrunk, const Run& original);

/// The case as read back from its text, or nothing if an edit has made it invalid.
std::optional<TestCase> reparsed(const TestCase& test);

}  // namespace loopcheck
