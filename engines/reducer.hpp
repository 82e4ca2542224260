#pragma once

#include "engines/conform.hpp"

namespace loopcheck::engines {

/// How long one failure is shrunk for.
inline constexpr std::chrono::seconds kTimeToShrink(20);

/// Confirms and shrinks one failure on the engine itself.
class Reducer {
 public:
  /// Says whether a failure may stand for the original.
  using Filter = std::function<bool(const Signature&)>;

  Reducer(const Engine& engine, bool strict, std::chrono::seconds time_to_shrink = kTimeToShrink)
      : engine_(engine), strict_(strict), time_to_shrink_(time_to_shrink) {}

  /// Nothing if the failure does not show again.
  std::optional<Sighting> reduce(const Sighting& original, const Filter& is_wanted);
  /// Runs a program as the sighting's was run: alone, or after the same others.
  Sighting run(const Sighting& like, const TestCase& test);
  /// Does that until a failure is wanted.
  std::optional<Sighting> reproduce(const Sighting& like, const TestCase& test, int tries,
                                    const Filter& is_wanted);
  /// Runs copies of a program overlapped, which gives each other timing.
  std::vector<Assessment> run_copies(const TestCase& test, std::size_t count);
  bool reproduces_each_time(const Sighting& sighting, int tries);

  static constexpr int kTries = 8;

 private:
  std::optional<Sighting> find_a_setting(const Sighting& original, const Filter& is_wanted);
  Sighting drop_earlier_programs(Sighting sighting, const Filter& is_wanted);
  void shrink_while(const Filter& is_wanted);
  bool shrink_last_step(bool trusts_the_model, const Filter& is_wanted);
  bool is_out_of_time() const;
  bool shows_in_bulk(const Filter& is_wanted);
  /// These add a step if one fails.
  const TestCase* first_failing(std::span<const TestCase* const> tests, const Filter& is_wanted);
  bool add_step(const TestCase& test, int tries, const Filter& is_wanted);

  const Engine& engine_;
  bool strict_;
  std::chrono::seconds time_to_shrink_;
  std::unique_ptr<Runner> runner_ = engine_.make_runner();
  /// The failure, as it has to be run for it to show.
  Sighting setting_;
  /// Whether it also shows among other programs, once that is known.
  std::optional<bool> shows_in_bulk_;
  /// Each has failed on the engine, and is smaller than the one before.
  std::vector<Sighting> steps_;
  std::set<std::string> tried_;
  std::chrono::steady_clock::time_point deadline_;
  int tries_per_step_ = 1;
  /// That the last call of reproduce took.
  int attempts_ = 0;
};

}  // namespace loopcheck::engines
