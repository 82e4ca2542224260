#include "engines/conform.hpp"

#include <algorithm>
#include <future>

#include "engines/programs.hpp"
#include "model/syntax/print.hpp"
#include "model/text.hpp"

namespace loopcheck::engines {
std::string digest_of(const TestCase& test) {
  return digest_of_text(print(test.program) + (test.entry == Entry::Module ? "module" : ""));
}

std::string digest_of_programs(const Engine& engine, const Workload& workload, bool strict,
                               std::uint64_t count) {
  const Programs programs(engine, workload, strict);
  std::string digest;
  for (std::uint64_t position = 0;
       position < workload.shard.share_of(count) && !workload.is_interrupted(); ++position)
    digest =
        digest_of_text(digest.append(digest_of(programs.at(workload.shard.case_at(position)))));
  return digest;
}

void on_threads(std::size_t count, const std::function<void()>& work) {
  std::vector<std::future<void>> threads(count);
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, work);
  for (std::future<void>& thread : threads) {
    try {
      thread.get();
    } catch (const Interrupted&) {
      continue;
    }
  }
}

std::size_t runners_for(const Engine& engine, const ConformOptions& options) {
  const std::size_t cores = options.workload.jobs;
  return options.runners.value_or(engine.is_browser ? std::clamp<std::size_t>(cores / 2, 1, 4)
                                                    : 3 * cores);
}

void gather_variants(std::vector<EngineFinding>& findings) {
  std::ranges::sort(findings, {}, [](const EngineFinding& finding) {
    const Signature& signature = finding.example.assessment.signature;
    return std::tuple(finding.example.is_partly_shrunk,
                      signature.rule == Rule::ExactlyOnce || signature.rule == Rule::ExitCode,
                      signature.needs.size(), finding.example.test.program.capacity());
  });
  std::vector<EngineFinding> leaders;
  for (EngineFinding& finding : findings) {
    const auto leader = std::ranges::find_if(leaders, [&](const EngineFinding& other) {
      return other.example.assessment.signature.is_akin_to(finding.example.assessment.signature);
    });
    (leader == leaders.end() ? leaders : leader->variants).push_back(std::move(finding));
  }
  findings = std::move(leaders);
}

ConformResult conform(const Engine& engine, const ConformOptions& options) {
  ConformResult result;
  std::list<Sighting> failures = survey(engine, options, result);
  if (result.not_run.empty() && options.workload.programs &&
      result.programs == options.workload.shard.share_of(*options.workload.programs))
    result.why_stopped.clear();
  triage(engine, options, std::move(failures), result);
  gather_variants(result.findings);
  std::ranges::sort(result.findings, std::greater(), &EngineFinding::count);
  std::ranges::sort(result.records, {}, &Record::index);
  return result;
}

}  // namespace loopcheck::engines
