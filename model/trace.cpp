#include "model/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"

namespace loopcheck {

Trace Trace::only_logs() const {
  Trace result{.works = {works.front()}, .logs = logs, .has_only_logs = true};
  for (Event event : events) {
    event.work = 0;
    if (event.kind == EventKind::Log) result.events.push_back(event);
  }
  return result;
}

std::vector<std::string> Trace::lines() const {
  std::vector<std::string> all;
  for (const std::string& log : logs) {
    for (std::string& line : split_lines(log + '\n')) all.push_back(std::move(line));
  }
  return all;
}

std::vector<std::size_t> Trace::events_of_lines() const {
  std::vector<std::size_t> indexes;
  for (std::size_t at = 0; at < events.size(); ++at) {
    if (events[at].kind != EventKind::Log) continue;
    indexes.insert(indexes.end(),
                   1 + static_cast<std::size_t>(std::ranges::count(logs[events[at].subject], '\n')),
                   at);
  }
  return indexes;
}

std::vector<WorkId> Trace::unfinished_work() const {
  std::vector<bool> waits(works.size());
  for (const Event& event : events) {
    if (event.kind == EventKind::Enqueue) waits[event.work] = true;
    if (event.kind == EventKind::Cancel) waits[event.work] = false;
    if (event.kind == EventKind::Begin && !works[event.work].repeats) waits[event.work] = false;
  }
  std::vector<WorkId> unfinished;
  for (WorkId work = 0; work < works.size(); ++work) {
    if (waits[work]) unfinished.push_back(work);
  }
  return unfinished;
}

std::vector<WorkId> Trace::causes() const {
  std::vector<WorkId> cause(works.size(), kNoWork);
  WorkId running = kNoWork;
  for (const Event& event : events) {
    if (event.kind == EventKind::Begin || event.kind == EventKind::Resume) running = event.work;
    if (event.kind == EventKind::Enqueue) cause[event.work] = running;
  }
  return cause;
}

bool Trace::cites(Rule rule, std::size_t before) const {
  return std::ranges::any_of(citations, [&](const Citation& citation) {
    return citation.rule == rule && citation.at <= before;
  });
}

std::string Trace::describe(WorkId work) const {
  const Work& described = works[work];
  if (described.line == 0) return described.api;
  if (described.source != Source::Timer)
    return fmt::format("{} (line {})", described.api, described.line);
  return fmt::format("{} of {} ms (line {})", described.api, number_to_string(described.delay),
                     described.line);
}

std::string Trace::describe_promise(PromiseId promise) const {
  return promise < details.promises.size() ? "the promise of " + details.promises[promise].name
                                           : fmt::format("promise {}", promise);
}

std::string Trace::describe(const Event& event) const {
  switch (event.kind) {
    case EventKind::Enqueue: return "enqueue " + describe(event.work);
    case EventKind::Cancel: return "cancel " + describe(event.work);
    case EventKind::Refresh: return "refresh " + describe(event.work);
    case EventKind::Prioritize:
      return fmt::format("give {} priority {}", describe(event.work), event.subject);
    case EventKind::Ref: return (event.subject == 1 ? "ref " : "unref ") + describe(event.work);
    case EventKind::Begin: return "run " + describe(event.work);
    case EventKind::Throw: return "uncaught throw";
    case EventKind::End: return "end " + describe(event.work);
    case EventKind::Resume: return "next callback of " + describe(event.work);
    case EventKind::Log: return "log " + logs[event.subject];
    case EventKind::Attach:
      return fmt::format("attach {} to {}", describe(event.work), describe_promise(event.subject));
    case EventKind::Fulfill: return "fulfil " + describe_promise(event.subject);
    case EventKind::Reject: return "reject " + describe_promise(event.subject);
    case EventKind::StartPort: return fmt::format("start port {}", event.subject);
    case EventKind::StopPort: return fmt::format("stop port {}", event.subject);
    case EventKind::ClosePort: return fmt::format("close port {}", event.subject);
    case EventKind::Call: return "call " + labels[event.subject];
    case EventKind::Make: return "make " + describe_promise(event.subject);
    case EventKind::Return: return "return from " + labels[event.subject];
    case EventKind::Suspend: return "suspend " + labels[event.subject];
    case EventKind::Raise: return "throw " + labels[event.subject];
    case EventKind::Unwind: return "the throw leaves " + labels[event.subject];
    case EventKind::Warn: return "stderr: " + labels[event.subject];
    case EventKind::Listen: return "listen for " + labels[event.subject];
    case EventKind::Unlisten: return "stop listening for " + labels[event.subject];
  }
  return {};
}

}  // namespace loopcheck
