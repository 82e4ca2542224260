#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/explanation.hpp"
#include "cli/report.hpp"
#include "model/text.hpp"

namespace loopcheck::cli {
namespace {

using enum EventKind;

// In the order of EventKind.
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"enqueue",   "cancel",     "refresh",  "prioritize", "ref",     "begin",   "throw",
     "end",       "resume",     "log",      "attach",     "fulfill", "reject",  "start-port",
     "stop-port", "close-port", "make",     "call",       "return",  "suspend", "raise",
     "unwind",    "listen",     "unlisten", "warn"});
static_assert(kKindNames.size() == static_cast<std::size_t>(Warn) + 1);

bool is_about_a_promise(const Event& event) {
  return event.kind == Make || event.kind == Attach || event.kind == Fulfill ||
         event.kind == Reject;
}

/// Of the events before the window, those whose effect lasts into it.
std::vector<bool> lasting_events(const Trace& trace, std::size_t first) {
  constexpr std::size_t kEarlierLines = 200;
  std::vector<bool> lasts(first);
  // Whether anything more happens to a work or a promise, or it still waits.
  std::vector<bool> is_live_work(trace.works.size(), true);
  std::vector<bool> is_live_promise(trace.details.promises.size());
  for (std::size_t at = 0; at < trace.events.size(); ++at) {
    const Event& event = trace.events[at];
    const bool ends =
        event.kind == Cancel || (event.kind == End && !trace.works[event.work].repeats);
    if (at >= first || event.kind == Refresh) {
      is_live_work[event.work] = true;
    } else if (ends) {
      is_live_work[event.work] = false;
    }
  }
  std::set<std::uint32_t> removed_listeners;
  std::size_t returns = 0;
  std::size_t lines = 0;
  for (std::size_t at = trace.events.size(); at-- > 0;) {
    const Event& event = trace.events[at];
    if (is_about_a_promise(event) &&
        (at >= first || (event.kind == Attach && is_live_work[event.work])))
      is_live_promise[event.subject] = true;
    if (at >= first) continue;
    switch (event.kind) {
      case Make:
      case Fulfill:
      case Reject: lasts[at] = is_live_promise[event.subject]; break;
      case Return:
      case Suspend:
      case Unwind: ++returns; break;
      case Call: returns == 0 ? void(lasts[at] = true) : void(--returns); break;
      case Unlisten: removed_listeners.insert(event.subject); break;
      case Listen: lasts[at] = !removed_listeners.contains(event.subject); break;
      case Log:
      case Warn: lasts[at] = ++lines <= kEarlierLines; break;
      case ClosePort: lasts[at] = true; break;
      case Raise: break;
      default:
        lasts[at] = is_live_work[event.work] || trace.works[event.work].source == Source::Close;
    }
  }
  // A promise may be known to be live only once its settling has been passed.
  for (std::size_t at = 0; at < first; ++at) {
    const Event& event = trace.events[at];
    if (event.kind == Fulfill || event.kind == Reject) lasts[at] = is_live_promise[event.subject];
  }
  return lasts;
}

class PageData {
 public:
  explicit PageData(const Explanation& explanation)
      : explanation_(explanation), trace_(explanation.run.trace), causes_(trace_.causes()) {
    note_deadlines();
    for (WorkId work = 0; work < trace_.works.size(); ++work) {
      if (trace_.works[work].source == Source::Close)
        close_reports_.emplace(trace_.works[work].subject / 2, work);
    }
  }

  Json make() && {
    const LoadedProgram& program = explanation_.program;
    const auto [first, end] = explanation_.window();
    const std::vector<bool> lasts = lasting_events(trace_, first);
    std::size_t first_shown = 0;
    std::size_t parting_at = 0;
    for (std::size_t at = 0; at < end; ++at) {
      if (at == first) first_shown = events_.size();
      if (explanation_.parting && at <= explanation_.parting->at) parting_at = events_.size();
      if ((at >= first || lasts[at]) && !joins_its_queue_at_once(at)) add_event(at, at >= first);
    }
    Json data{{"title", std::filesystem::path(program.source.name).filename().string()},
              {"profile", name_of(program.profile)},
              {"source", split_lines(to_utf8(decode_text_file(program.source.bytes)))},
              {"ending", explanation_.run.message},
              {"first", first_shown},
              {"skipped", first},
              {"cut", trace_.events.size() - end},
              {"queues", queues()}};
    if (const std::optional<Parting>& parting = explanation_.parting) {
      data["parting"] = {{"name", parting->actual_name},
                         {"replaysActual", parting->replays_actual},
                         {"rule", parting->rule ? Json(rule_named(*parting->rule)) : Json()},
                         {"summary", parting->summary},
                         {"expected", parting->expected},
                         {"actual", parting->actual},
                         {"row", parting->row},
                         {"at", std::min(parting_at, events_.size() - 1)}};
    }
    data["events"] = std::move(events_);
    data["works"] = works_;
    data["promises"] = promises_;
    data["bindings"] = bindings_;
    data["rules"] = rules_;
    return data;
  }

 private:
  struct Port {
    std::set<WorkId> messages;
    bool is_gone = false;
  };

  void note_deadlines() {
    const LoadedProgram& program = explanation_.program;
    if (program.profile == Profile::Cpp) {
      for (const auto& [work, from, due] : trace_.details.deadlines)
        deadlines_.emplace(from, TimerDeadline{work, from, due / kMicrosPerMilli});
      return;
    }
    const Observation seen(trace_, program.profile, program.executable.entry, false);
    for (const TimerDeadline& wait : seen.timers().deadlines) {
      const EventKind kind = trace_.events[wait.from].kind;
      // A repeat is noticed only as the next task begins, and was set just before.
      deadlines_.emplace(wait.from - (kind == Begin ? 1 : 0), wait);
    }
  }

  /// A reaction to a settled promise never waits on it.
  bool joins_its_queue_at_once(std::size_t at) const {
    const std::vector<Event>& events = trace_.events;
    return events[at].kind == Attach && at + 1 < events.size() && events[at + 1].kind == Enqueue &&
           events[at + 1].work == events[at].work;
  }

  Json queues() const {
    Json all = Json::array();
    for (std::size_t index = 0; index < kSourceCount; ++index) {
      const SourceInfo& info = info_of(static_cast<Source>(index));
      const bool is_core_task =
          &info == &info_of(Source::Immediate) && explanation_.program.profile != Profile::Node;
      if (!info.queue.empty())
        all.push_back(Json::array({info.name, is_core_task ? "Tasks" : info.queue}));
    }
    return all;
  }

  std::string_view rule_named(Rule rule) {
    const RuleInfo& info = info_of(rule);
    rules_[std::string(info.id)] = info.summary;
    return info.id;
  }

  WorkId work_named(WorkId id, bool with_its_cause = true) {
    const Work& work = trace_.works[id];
    nlohmann::json& json = works_[std::to_string(id)];
    if (json.is_null()) {
      json = {{"source", name_of(work.source)},
              {"phase", explanation_.phase_of(work.source)},
              {"api", work.api},
              {"label", trace_.describe(id)},
              {"repeats", work.repeats}};
    }
    if (const WorkId cause = work.cause.value_or(causes_[id]); with_its_cause && cause != kNoWork)
      json["cause"] = work_named(cause, false);
    return id;
  }

  Json scope_at(std::size_t at) {
    const auto& scopes = trace_.details.scopes;
    const auto after =
        std::ranges::upper_bound(scopes, at, {}, [](const auto& scope) { return scope.first; });
    if (after == scopes.begin()) return Json::array();
    for (const auto& [id, value] : std::prev(after)->second) {
      nlohmann::json& json = bindings_[std::to_string(id)];
      if (!json.is_null()) continue;
      const Details::Binding& binding = trace_.details.bindings[id];
      json["name"] = binding.name;
      for (const auto& [made_at, label] : binding.closures)
        json["closures"][trace_.labels[label]].push_back(made_at);
    }
    return std::prev(after)->second;
  }

  /// In Node, closing a port queues a report for both ends, and a port's messages go with its own.
  void follow_ports(const Event& event, Json& json) {
    if (event.kind == ClosePort) {
      for (auto [report, end] = close_reports_.equal_range(event.subject / 2); report != end;
           ++report)
        json["closes"].push_back(work_named(report->second));
      close_reports_.erase(event.subject / 2);
    }
    const Work& work = trace_.works[event.work];
    if (work.source != Source::Port && work.source != Source::Close) return;
    Port& port = ports_[work.subject];
    if (event.kind == Enqueue && work.source == Source::Port) port.messages.insert(event.work);
    if (event.kind == Begin) port.messages.erase(event.work);
    port.is_gone |= event.kind == Begin && work.source == Source::Close;
    if (!port.is_gone || port.messages.empty()) return;
    json["text"] = trace_.describe(event) + "; a closed port drops its messages";
    json["drops"] = std::exchange(port.messages, {});
  }

  void add_event(std::size_t at, bool is_shown) {
    const Event& event = trace_.events[at];
    Json json{{"at", at},
              {"kind", kKindNames[static_cast<std::size_t>(event.kind)]},
              {"work", work_named(event.work)},
              {"line", event.line},
              {"time", static_cast<double>(event.time) / kMicrosPerMilli},
              {"text", trace_.describe(event)}};
    if (event.kind == Log) json["value"] = trace_.logs[event.subject];
    if (event.kind > Make) json["value"] = trace_.labels[event.subject];
    if (event.kind == Listen || event.kind == Unlisten || is_about_a_promise(event))
      json["id"] = event.subject;
    if (is_about_a_promise(event)) {
      const Details::Promise& promise = trace_.details.promises[event.subject];
      promises_[std::to_string(event.subject)] = {{"name", promise.name},
                                                  {"outcome", promise.outcome}};
    }
    if (at > 0 && joins_its_queue_at_once(at - 1)) {
      json["text"] = trace_.describe(event) + " at once, as " +
                     trace_.describe_promise(trace_.events[at - 1].subject) + " is settled";
    }
    if (event.kind == Begin || event.kind == Resume)
      json["rule"] = rule_named(explanation_.rule_at(at));
    follow_ports(event, json);
    for (; !deadlines_.empty() && deadlines_.begin()->first <= at;
         deadlines_.erase(deadlines_.begin())) {
      const auto& [from, wait] = *deadlines_.begin();
      if (from == at || trace_.works[wait.work].repeats)
        json["deadlines"].push_back({work_named(wait.work), wait.due});
    }
    if (const auto freedom = explanation_.freedoms.find(at); freedom != explanation_.freedoms.end())
      json["free"] = {{"rule", rule_named(freedom->second.rule)},
                      {"others", freedom->second.others}};
    if (Json scope = is_shown ? scope_at(at) : Json::array(); !scope.empty())
      json["scope"] = std::move(scope);
    events_.push_back(std::move(json));
  }

  const Explanation& explanation_;
  const Trace& trace_;
  const std::vector<WorkId> causes_;
  /// By the event from which each holds.
  std::multimap<std::size_t, TimerDeadline> deadlines_;
  /// By channel.
  std::multimap<PortId, WorkId> close_reports_;
  std::map<PortId, Port> ports_;
  Json events_ = Json::array();
  // An ordered object would be searched from its start for each key.
  nlohmann::json works_ = nlohmann::json::object();
  nlohmann::json promises_ = nlohmann::json::object();
  nlohmann::json bindings_ = nlohmann::json::object();
  nlohmann::json rules_ = nlohmann::json::object();
};

}  // namespace

Json page_data(const Explanation& explanation) { return PageData(explanation).make(); }

}  // namespace loopcheck::cli
