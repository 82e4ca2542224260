#pragma once

#include <optional>
#include <string>

#include "model/vm/objects.hpp"

namespace loopcheck {

/// Writes the trace, stamping each event with the time and the running line.
class Recorder {
 public:
  Recorder(Realm& realm, Trace& trace, const RunOptions& options);

  /// Fills in the line and the parent.
  WorkId add_work(Work work);
  Work& work(WorkId id) { return trace_.works[id]; }
  /// The work that began or resumed last.
  WorkId current() const { return current_; }

  void record(EventKind kind, WorkId work, std::uint32_t subject = 0,
              Rule rule = Rule::ExactlyOnce);
  void begin(WorkId work, EventKind kind = EventKind::Begin);
  void cite(Rule rule, WorkId work);
  /// `objects` are the offsets at which the text of its objects begins and ends.
  void log(std::string text, std::pair<std::size_t, std::size_t> objects);
  void note_engine_message(const std::string& message);

  // These record only in a detailed trace.
  void call(const Closure& closure, const Coroutine* resumed) {
    if (options_.detailed) record_call(closure, resumed);
  }
  void return_from_call() {
    if (options_.detailed) record(EventKind::Return, current_);
  }
  /// Returns what to pass to unlisten.
  std::uint32_t listen(std::string_view target, Symbol type);
  void unlisten(std::uint32_t listener) {
    if (options_.detailed) record(EventKind::Unlisten, current_, listener);
  }

 private:
  std::uint32_t line() const;
  std::uint32_t add_label(std::string label);
  void record_call(const Closure& closure, const Coroutine* resumed);

  Realm& realm_;
  Trace& trace_;
  const RunOptions& options_;
  WorkId current_ = kNoWork;
  std::vector<std::string> engine_messages_;
};

}  // namespace loopcheck
