#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <loopcheck/gtest.hpp>
#include <random>
#include <set>
#include <sstream>

#include "properties/campaign/saving.hpp"
#include "properties/campaign/source_file.hpp"
#include "properties/kit/survey.hpp"

namespace loopcheck::kit {
namespace {

namespace fs = std::filesystem;
using Status = Outcome::Status;

/// RapidCheck has no public way to ask for its settings.
std::optional<std::uint64_t> setting(std::string_view name) {
  const char* all = std::getenv("RC_PARAMS");
  std::istringstream words(all != nullptr ? all : "");
  std::optional<std::uint64_t> value;
  for (std::string word; words >> word;) {
    if (!word.starts_with(std::string(name) + "=")) continue;
    const char* last = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data() + name.size() + 1, last, value.emplace());
    if (error != std::errc{} || end != last)
      throw UsageError(fmt::format("RC_PARAMS: `{}` needs a whole number", word));
  }
  return value;
}

// An EXPECT in the adapter fails in the forked process, where GoogleTest would never learn of it.
Isolation isolation_for_a_test() {
  return {.has_own_failure = [had_failed = testing::Test::HasFailure()] {
    return !had_failed && testing::Test::HasFailure();
  }};
}

Outcome check_area(const CheckedLoop& loop, Area area) {
  if (const std::string_view missing = loop.missing_for(area); !missing.empty())
    return {Status::Skipped, fmt::format("The adapter has no {}.", missing)};
  static const std::uint64_t seed_of_the_process = std::random_device()();
  const Plan plan{{area},
                  setting("seed").value_or(seed_of_the_process),
                  setting("max_success").value_or(loop.terms.has_virtual_time ? 1000 : 30)};
  const Survey result = survey(loop, plan, isolation_for_a_test());
  if (result.failure) {
    const std::optional<fs::path> saved = save_failure(*result.failure, kFailureFolder);
    return {
        Status::Failed,
        fmt::format("{}\n{}To repeat the run, set RC_PARAMS=\"seed={} max_success={}\".",
                    describe_failure(result.failure->test, result.failure->result),
                    saved ? "Saved: " + saved->string() + "\n" : "", plan.seed, *plan.programs)};
  }
  if (const std::string why = result.why_inconclusive(); !why.empty())
    return {Status::Failed, "Too little could be judged on this loop: " + why + "."};
  const std::vector<std::string> declared = loop.declarations();
  return {Status::Passed,
          fmt::format("{} programs, {} discarded, {} callbacks, seed {}{}{}", result.programs,
                      result.discarded, result.callbacks, plan.seed,
                      declared.empty() ? "" : "; contract: ", fmt::join(declared, ", "))};
}

Outcome check_case(const CheckedLoop& loop, const fs::path& file) {
  const Failure replayed = replay(loop, {.file = file}, isolation_for_a_test());
  if (replayed.result.verdict == Verdict::Pass) return {Status::Passed, ""};
  if (replayed.result.verdict == Verdict::Inconclusive)
    return {Status::Skipped, "Not run, since " + replayed.result.explanation + "."};
  return {Status::Failed, file.string() + "\n" + describe_failure(replayed.test, replayed.result)};
}

template <class Check>
Outcome unless_misused(const Subject& subject, Check check) {
  try {
    return check(CheckedLoop(subject));
  } catch (const UsageError& error) {
    return {Status::Failed, error.what()};
  }
}

class CaseTest : public testing::Test {
 public:
  explicit CaseTest(std::function<Outcome()> check) : check_(std::move(check)) {}
  void TestBody() override { report(check_()); }

 private:
  std::function<Outcome()> check_;
};

}  // namespace

Outcome check(const Subject& subject, Area area) {
  return unless_misused(subject, [&](const CheckedLoop& loop) { return check_area(loop, area); });
}

void report(const Outcome& outcome) {
  if (outcome.status == Status::Skipped) GTEST_SKIP() << outcome.message;
  if (outcome.status == Status::Failed) GTEST_FAIL() << outcome.message;
  if (!outcome.message.empty()) fmt::print("{}\n", outcome.message);
}

bool register_cases(const Subject& subject, const std::string& suite, const fs::path& folder,
                    const char* file, int line) {
  std::set<std::string> names;
  const auto add = [&](std::string name, const std::function<Outcome()>& check) {
    std::ranges::replace_if(name, [](unsigned char unit) { return std::isalnum(unit) == 0; }, '_');
    while (!names.insert(name).second) name += '_';
    testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, file, line,
                          [check] { return new CaseTest(check); });
  };
  try {
    for (const fs::path& path : programs_below(folder)) {
      add(path.lexically_relative(folder).replace_extension(), [&subject, path] {
        return unless_misused(subject,
                              [&](const CheckedLoop& loop) { return check_case(loop, path); });
      });
    }
  } catch (const fs::filesystem_error& error) {
    add("Folder", [why = std::string(error.what())] { return Outcome{Status::Failed, why}; });
  }
  return true;
}

}  // namespace loopcheck::kit
