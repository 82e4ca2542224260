#pragma once

#include <array>
#include <string_view>

#include "model/rules.hpp"

namespace loopcheck {

/// The queue that a piece of work belongs to.
enum class Source : std::uint8_t {
  Script,
  Microtask,
  Tick,
  Timer,
  Immediate,  // also the core profile's plain task
  Port,
  WindowMessage,
  Input,
  Network,
  Frame,
  Idle,
  Io,
  Close,
  Posted,     // by scheduler.postTask or scheduler.yield
  Wait,       // a browser's delay that is no timer
  Lifecycle,  // DOMContentLoaded, load, beforeExit and exit
  Rejection,  // the report that a rejection is unhandled, or was handled late
  Error,      // the report of an uncaught throw
};

inline constexpr std::size_t kSourceCount = static_cast<std::size_t>(Source::Error) + 1;

/// What the invariants, blame and `explain` know of a source.
struct SourceInfo {
  /// What differs between Node and the other profiles.
  struct InHost {
    /// The part of the loop in which its work runs.
    std::string_view phase = "task";
    /// Says in what order its work runs.
    Rule order = Rule::SourceFifo;
    /// Says that work which was cancelled never runs.
    Rule cancelling = order;
  };

  std::string_view name;
  /// Its work runs in the order it was queued, for each subject.
  bool is_fifo;
  /// The name of the queue in which its work waits. Without one, the host holds the work.
  std::string_view queue;
  InHost on_the_web;
  InHost in_node = on_the_web;
};

const SourceInfo& info_of(Source source);
inline const SourceInfo::InHost& info_of(Source source, Profile profile) {
  return profile == Profile::Node ? info_of(source).in_node : info_of(source).on_the_web;
}
inline std::string_view name_of(Source source) { return info_of(source).name; }

/// Jobs run in a checkpoint or drain, between tasks.
constexpr bool is_job(Source source) {
  return source == Source::Microtask || source == Source::Tick;
}

/// Such a task is ready from the moment it is queued.
constexpr bool is_plain_task(Source source) {
  return source == Source::Immediate || source == Source::WindowMessage;
}

}  // namespace loopcheck
