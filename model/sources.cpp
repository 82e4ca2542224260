#include "model/sources.hpp"

namespace loopcheck {
namespace {

// In the order of Source.
constexpr auto kSources = [] {
  using enum Rule;
  return std::array<SourceInfo, kSourceCount>{{
      {"script", false, "", {"script"}},
      {"microtask", false, "Microtask queue", {"microtask", JobFifo}},
      {"tick", true, "nextTick queue", {"tick", Drain}},
      {"timer",
       false,
       "Timers that are due",
       {"task", TimerPair, ClearWins},
       {"timers", ListFifo, NodeClearWins}},
      {"immediate",
       true,
       "Immediates",
       {"task", SourceFifo, ClearWins},
       {"check", ImmediateBatch, NodeClearWins}},
      {"port", true, "Port messages", {"task", PortFifo}, {"poll", NodePort}},
      {"message", true, "Window messages", {}},
      {"input", false, "", {}},
      {"network", false, "", {}},
      {"frame", true, "Frame callbacks", {"frame", FrameBatch}},
      {"idle", true, "Idle callbacks", {"idle", IdleFifo}},
      {"I/O", false, "", {"poll", IoCompletion}},
      {"close", false, "", {"close", CloseReverse}},
      {"posted task", false, "Posted tasks", {"task", TaskPriority}},
      {"wait", false, "", {"task", AbortOrder, TaskPriority}},
      {"lifecycle", true, "", {"task", LoadOrder}, {"exit", BeforeExit}},
      {"rejection", false, "", {"task", RejectionReport}, {"drain", NodeRejectionReport}},
      {"error", false, "", {"error", ThrowContinues}, {"error", ThrowWithHandler}},
  }};
}();

}  // namespace

const SourceInfo& info_of(Source source) { return kSources[static_cast<std::size_t>(source)]; }

}  // namespace loopcheck
