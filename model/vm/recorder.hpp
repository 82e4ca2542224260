#pragma once

#include <optional>
#include <string>

#include "model/vm/objects.hpp"

namespace loopcheck {

/// Writes the trace, stamping each event with the time and the running line.
class Recorder {
 public:
  Recorder(Realm& realm, Trace& trace, const RunOptions& options);

  /// Fills in the parent, and the line unless the work has a cause of its own.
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

  /// Of the last event.
  std::uint32_t& last_line() { return trace_.events.back().line; }

  bool is_detailed() const { return options_.detailed; }
  // These two are only for a detailed trace, and the rest do nothing in any other.
  /// The frame is on the stack by now, and `site` is the line that put it there, if any.
  void call(const Closure& closure, std::uint32_t site);
  void leave(EventKind how, const Closure& closure, std::uint32_t line);
  void raise(Value thrown) {
    if (options_.detailed) record_raise(thrown);
  }
  void make_promise() {
    if (options_.detailed) record_promise();
  }
  void make_closure(const Closure& closure) {
    if (options_.detailed) note_bindings(closure);
  }
  void note_outcome(PromiseId promise, Value value) {
    if (options_.detailed) trace_.details.promises[promise].outcome = brief(value);
  }
  void note_deadline(WorkId work, Micros due) {
    if (options_.detailed)
      trace_.details.deadlines.push_back({work, trace_.events.size() - 1, due});
  }
  void warn(const std::string& text) {
    if (options_.detailed) record(EventKind::Warn, current_, add_label(text));
  }
  /// Returns what to pass to unlisten.
  std::uint32_t listen(std::string_view target, Symbol type);
  void unlisten(std::uint32_t listener) {
    if (options_.detailed) record(EventKind::Unlisten, current_, listener);
  }

 private:
  /// The running line, or else that of the work.
  std::uint32_t line(WorkId work) const;
  std::uint32_t add_label(std::string label);

  // recorder_details.cpp
  std::string name_of(const Closure& closure) const;
  /// A value in a few words. It runs none of the program's code, and costs it nothing.
  std::string brief(Value value, bool is_nested = false) const;
  void record_raise(Value thrown);
  void record_promise();
  void note_bindings(const Closure& closure);
  void note_scope();

  Realm& realm_;
  Trace& trace_;
  const RunOptions& options_;
  WorkId current_ = kNoWork;
  std::vector<std::string> engine_messages_;
  std::unordered_map<const Cell*, std::uint32_t> bindings_;
  std::unordered_map<const FunctionCode*, std::uint32_t> closure_labels_;
  std::unordered_map<std::string, int> promises_named_;
};

}  // namespace loopcheck
