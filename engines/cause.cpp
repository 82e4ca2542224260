#include "engines/cause.hpp"

#include <algorithm>

#include "model/text.hpp"
#include "properties/blame.hpp"

namespace loopcheck::engines {
namespace {

/// Ways of doing the same thing share a name, so that a bug keeps its cause however it is shrunk.
std::optional<std::string> api_of(const Program& program, NodeId id) {
  const Node& node = program[id];
  if (node.kind == Kind::Await) return "microtask";
  if (node.kind == Kind::Function && node.flags.method) return "thenable";
  switch (node.name) {
    case "then"_name:
    case "catch"_name:
    case "queueMicrotask"_name: return "microtask";
    case "all"_name:
    case "allSettled"_name:
    case "race"_name:
    case "any"_name: return "combinator";
    case "setTimeout"_name:
    case "setInterval"_name:
    case "timers/promises"_name: return "timer";
    case "clearImmediate"_name:
    case "cancelAnimationFrame"_name:
    case "cancelIdleCallback"_name:
    case "finally"_name:
    case "nextTick"_name:
    case "setImmediate"_name:
    case "refresh"_name:
    case "unref"_name:
    case "fs"_name:
    case "fetch"_name:
    case "MessageChannel"_name:
    case "close"_name:
    case "dispatchEvent"_name:
    case "MutationObserver"_name:
    case "requestAnimationFrame"_name:
    case "requestIdleCallback"_name:
    case "uncaughtException"_name:
    case "unhandledRejection"_name:
    case "unhandledrejection"_name: return to_utf8(program.text(id));
    default: return std::nullopt;
  }
}

}  // namespace

Cause::Cause(Rule broken, const Program& program) : rule(broken) {
  for (const NodeId id : program.walk(program.root)) {
    if (std::optional<std::string> api = api_of(program, id)) apis.insert(std::move(*api));
  }
  // Any chain of jobs can serve as the ruler against which a bug in their cost shows.
  if (is_about_jobs(rule)) apis.erase("microtask");
}

// A job too many or too few can upset anything that follows, and so look like any other rule.
bool Cause::explains(const Cause& other) const {
  return (is_same_kind(rule, other.rule) || (is_about_jobs(rule) && !apis.empty())) &&
         std::ranges::includes(other.apis, apis);
}

}  // namespace loopcheck::engines
