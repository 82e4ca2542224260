#include "engines/runner.hpp"

#include <algorithm>

#include "model/syntax/print.hpp"
#include "reference/reference.hpp"

namespace loopcheck::engines {

Script::Script(const TestCase& test) : entry(test.entry) {
  Program renamed = test.program;
  const Symbol console = renamed.symbols.intern(u"checkedConsole");
  for (const NodeId id : renamed.walk(renamed.root)) {
    Node& node = renamed[id];
    if (node.name == "console"_name && (node.kind == Kind::Identifier || node.kind == Kind::Member))
      node.name = console;
  }
  source = std::make_shared<const std::string>(print(renamed));

  const Trace trace =
      run_program(compile(test.program, entry), test.profile, reference::make_pinned_scheduler)
          .trace;
  duration = std::chrono::milliseconds(trace.events.back().time / kMicrosPerMilli);
  events = trace.events.size();
  waits_for_load = std::ranges::any_of(
      trace.works, [](const Work& work) { return work.source == Source::Lifecycle; });
  for (const std::string& log : trace.logs) bytes_logged += log.size();
}

std::string_view shared_harness() {
  return
#include "embedded/observe.js.inc"
      ;
}

std::string_view probe_harness() {
  return
#include "embedded/probe.js.inc"
      ;
}

}  // namespace loopcheck::engines
