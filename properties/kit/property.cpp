#include <loopcheck/property.hpp>

#include "model/syntax/parse.hpp"
#include "properties/campaign/source_file.hpp"
#include "properties/kit/generators.hpp"
#include "properties/kit/trial.hpp"
#include "properties/programs/shrink.hpp"

namespace loopcheck::kit {
namespace {

std::optional<Step::Kind> public_kind(EventKind kind) {
  switch (kind) {
    case EventKind::Enqueue: return Step::Kind::Enqueue;
    case EventKind::Cancel: return Step::Kind::Cancel;
    case EventKind::Refresh: return Step::Kind::Restart;
    case EventKind::Begin:
    case EventKind::Resume: return Step::Kind::Begin;
    case EventKind::End: return Step::Kind::End;
    case EventKind::Log: return Step::Kind::Log;
    default: return std::nullopt;
  }
}

}  // namespace

Case Case::parse(const std::string& text) {
  const LoadedProgram loaded({.name = "<text>", .bytes = text}, {.usual_profile = Profile::Core});
  return Case({loaded.program, loaded.profile});
}

Case::Case(TestCase test) : test_(std::make_shared<TestCase>(std::move(test))) {}

std::ostream& operator<<(std::ostream& out, const Case& program) { return out << program.test(); }

rc::Gen<Case> programs_for(const Subject& subject, Area area) {
  const CheckedLoop loop(subject);
  if (const std::string_view missing = loop.missing_for(area); !missing.empty())
    throw UsageError("the adapter has no " + std::string(missing));
  // A generated tree has no line numbers until it has been read back.
  return rc::gen::map(test_cases(loop.generator_for(area)),
                      [](const TestCase& test) { return Case(reparsed(test).value_or(test)); });
}

Execution run_on(const Subject& subject, const Case& program) {
  const CheckedLoop loop(subject);
  const Trial trial = try_on(loop, program.test(), {.start = Start::InACallback});
  const Trace& trace = trial.run.trace;
  Execution execution{{}, trace.lines(), {}, trial.why_inconclusive};
  for (const Event& event : trace.events) {
    const std::optional<Step::Kind> kind = public_kind(event.kind);
    if (!kind) continue;
    const Work& work = trace.works[event.work];
    const Millis delay =
        work.source == Source::Timer ? loop.terms.delay_of(work, program.test().profile) : 0;
    execution.trace.push_back({*kind, event.work, name_of(work.source),
                               std::chrono::microseconds(event.time),
                               std::chrono::milliseconds(delay), trace.describe(event)});
  }
  for (const Violation& violation : trial.violations)
    execution.violations.push_back({name_of(violation.rule), violation.explanation});
  return execution;
}

}  // namespace loopcheck::kit
