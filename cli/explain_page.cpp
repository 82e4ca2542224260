#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/explanation.hpp"
#include "cli/report.hpp"
#include "model/text.hpp"

namespace loopcheck::cli {
namespace {

constexpr std::string_view kMarkup =
#include "embedded/page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "embedded/page.css.inc"
    ;
constexpr std::string_view kScript =
#include "embedded/page.js.inc"
    ;

// In the order of EventKind.
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"enqueue",   "cancel",     "refresh", "prioritize", "ref",     "begin",   "throw",
     "end",       "resume",     "log",     "attach",     "fulfill", "reject",  "start-port",
     "stop-port", "close-port", "call",    "return",     "listen",  "unlisten"});
static_assert(kKindNames.size() == static_cast<std::size_t>(EventKind::Unlisten) + 1);

Json describe_event(const Explanation& explanation, std::size_t at) {
  const Trace& trace = explanation.run.trace;
  const Event& event = trace.events[at];
  Json json{{"kind", kKindNames[static_cast<std::size_t>(event.kind)]},
            {"work", event.work},
            {"line", event.line},
            {"time", static_cast<double>(event.time) / kMicrosPerMilli},
            {"text", trace.describe(event)}};
  if (event.kind == EventKind::Log) json["value"] = trace.logs[event.subject];
  if (event.kind >= EventKind::Call && event.kind != EventKind::Return) {
    json["value"] = trace.labels[event.subject];
    json["id"] = event.subject;
  }
  if (event.kind == EventKind::Begin || event.kind == EventKind::Resume)
    json["rule"] = name_of(explanation.rule_at(at));
  if (const std::optional<Rule> freedom = explanation.freedoms[at])
    json["free"] = name_of(*freedom);
  return json;
}

/// The shape is described in page.js.
Json page_data(const Explanation& explanation) {
  const LoadedProgram& program = explanation.program;
  const Trace& trace = explanation.run.trace;
  const std::size_t shown = std::min(trace.events.size(), kMostEventsExplained);
  Json data{{"title", std::filesystem::path(program.source.name).filename().string()},
            {"profile", name_of(program.profile)},
            {"source", split_lines(to_utf8(decode_text_file(program.source.bytes)))},
            {"ending", explanation.run.message},
            {"cut", trace.events.size() - shown},
            {"works", Json::array()},
            {"waits", Json::array()}};
  for (std::size_t index = 0; index < kSourceCount; ++index) {
    const SourceInfo& info = info_of(static_cast<Source>(index));
    const bool is_core_task =
        &info == &info_of(Source::Immediate) && program.profile != Profile::Node;
    if (!info.queue.empty())
      data["queues"].push_back(Json::array({info.name, is_core_task ? "Tasks" : info.queue}));
  }
  WorkId last_work = 0;
  for (std::size_t at = 0; at < shown; ++at) {
    data["events"].push_back(describe_event(explanation, at));
    last_work = std::max(last_work, trace.events[at].work);
  }
  const std::vector<WorkId> causes = trace.causes();
  for (WorkId id = 0; id <= last_work; ++id) {
    const Work& work = trace.works[id];
    data["works"].push_back({{"source", name_of(work.source)},
                             {"phase", explanation.phase_of(work.source)},
                             {"api", work.api},
                             {"label", trace.describe(id)},
                             {"cause", causes[id] == kNoWork ? Json() : Json(causes[id])}});
  }
  const Observation seen(trace, program.profile, program.executable.entry, false);
  for (const TimerDeadline& wait : seen.timers().deadlines) {
    if (wait.from < shown)
      data["waits"].push_back({{"work", wait.work}, {"from", wait.from}, {"due", wait.due}});
  }
  for (const RuleInfo& info : rule_catalogue()) {
    if (info.profiles.has(program.profile)) data["rules"][info.id] = info.summary;
  }
  if (const std::optional<Parting>& parting = explanation.parting) {
    data["parting"] = {{"name", parting->actual_name},
                       {"rule", parting->rule ? name_of(*parting->rule) : "inconclusive"},
                       {"summary", parting->summary},
                       {"expected", parting->expected},
                       {"actual", parting->actual},
                       {"row", parting->row},
                       {"at", std::min(parting->at, shown - 1)}};
  }
  return data;
}

}  // namespace

std::string explanation_as_page(const Explanation& explanation) {
  // With no "<" in it, no text of the program can end the script element or open a comment.
  std::string data;
  for (const char character :
       page_data(explanation).dump(-1, ' ', false, Json::error_handler_t::replace)) {
    data += character == '<' ? "\\u003c" : std::string(1, character);
  }
  return fmt::format(fmt::runtime(kMarkup), fmt::arg("style", kStyle), fmt::arg("data", data),
                     fmt::arg("script", kScript));
}

}  // namespace loopcheck::cli
