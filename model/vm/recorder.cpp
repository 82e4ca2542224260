#include "model/vm/recorder.hpp"

#include <fmt/format.h>

#include "model/vm/realm.hpp"

namespace loopcheck {

Recorder::Recorder(Realm& realm, Trace& trace, const RunOptions& options)
    : realm_(realm), trace_(trace), options_(options) {
  trace.works.reserve(kTypicalWorkCount);
  trace.logs.reserve(kTypicalWorkCount);
  trace.citations.reserve(2 * kTypicalWorkCount);
  trace.events.reserve(8 * kTypicalWorkCount);
}

std::uint32_t Recorder::line(WorkId work) const {
  const std::uint32_t running = realm_.machine.line();
  return running != 0 || work == kNoWork ? running : trace_.works[work].line;
}

WorkId Recorder::add_work(Work work) {
  if (!work.cause) work.line = line(current_);
  work.parent = current_;
  trace_.works.push_back(work);
  return static_cast<WorkId>(trace_.works.size() - 1);
}

void Recorder::record(EventKind kind, WorkId work, std::uint32_t subject, Rule rule) {
  realm_.budget.spend_memory(sizeof(Event));
  const Micros now = realm_.scheduler->now();
  const std::uint32_t running = line(work);
  // Field by field, since an event that was just built cannot be copied without a stall.
  Event& event = trace_.events.emplace_back();
  event.kind = kind;
  event.rule = rule;
  event.work = work;
  event.subject = subject;
  event.line = running;
  event.time = now;
  if (options_.detailed) [[unlikely]]
    note_scope();
}

void Recorder::begin(WorkId work, EventKind kind) {
  current_ = work;
  record(kind, work, 0, trace_.works[work].cited_rule);
  if (kind == EventKind::Begin && options_.on_begin && !options_.on_begin(work)) throw Stop{};
}

void Recorder::cite(Rule rule, WorkId work) {
  if (work != kNoWork) trace_.works[work].cited_rule = rule;
  const Citation citation{static_cast<std::uint32_t>(trace_.events.size()), rule, work != kNoWork};
  // Only the reference cites, so citations cannot count against the budget. Dropping repeats
  // keeps their number in proportion to the events.
  for (auto earlier = trace_.citations.rbegin();
       earlier != trace_.citations.rend() && earlier->at == citation.at; ++earlier) {
    if (earlier->rule == rule) return;
  }
  trace_.citations.push_back(citation);
}

void Recorder::log(std::string text, std::pair<std::size_t, std::size_t> objects) {
  // Costly enough that an endless loop of logs stops before it floods the terminal.
  constexpr std::size_t kStepsPerLog = 100;
  realm_.budget.spend_steps(kStepsPerLog + text.size());
  record(EventKind::Log, current_, static_cast<std::uint32_t>(trace_.logs.size()));
  trace_.logs.push_back(std::move(text));
  if (!options_.on_log) return;
  const std::string_view logged = trace_.logs.back();
  if (!options_.on_log(
          {logged, logged.substr(objects.first, objects.second - objects.first), engine_messages_}))
    throw Stop{};
}

// Each log is searched for each of them, so only the latest are kept.
void Recorder::note_engine_message(const std::string& message) {
  constexpr std::size_t kMostKept = 32;
  if (!options_.on_log) return;
  std::erase(engine_messages_, message);
  if (engine_messages_.size() == kMostKept) engine_messages_.erase(engine_messages_.begin());
  engine_messages_.push_back(message);
}

std::uint32_t Recorder::add_label(std::string label) {
  realm_.budget.spend_memory(sizeof(std::string) + label.size());
  trace_.labels.push_back(std::move(label));
  return static_cast<std::uint32_t>(trace_.labels.size() - 1);
}

std::uint32_t Recorder::listen(std::string_view target, Symbol type) {
  if (!options_.detailed) return 0;
  const std::uint32_t label =
      add_label(fmt::format("{} on {} (line {})", realm_.utf8(type), target, line(current_)));
  record(EventKind::Listen, current_, label);
  return label;
}

}  // namespace loopcheck
