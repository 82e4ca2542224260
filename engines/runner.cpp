#include "engines/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/syntax/print.hpp"
#include "properties/campaign/workers.hpp"
#include "reference/reference.hpp"

namespace loopcheck::engines {

constexpr std::chrono::milliseconds kLongestTransform(60'000);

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
  jobs = std::ranges::count(trace.works, Source::Microtask, &Work::source);
  waits_for_load = std::ranges::any_of(
      trace.works, [](const Work& work) { return work.source == Source::Lifecycle; });
  for (const std::string& log : trace.logs) bytes_logged += log.size();
}

std::string Runner::transformed(const std::string& text) const {
  if (launch_.transform.empty()) return text;
  const ScratchFolder folder;
  std::string output;
  const auto keep = [&](std::string_view part) {
    output += part;
    return Pace::Same;
  };
  const Finished process =
      run_to_end(fill_in(launch_.transform, "{}", folder.write("program.js", text)), folder,
                 {std::max(launch_.start_up_limit, kLongestTransform), launch_.interrupted, keep});
  if (process.status == 0) return output + "\n";
  const Breakdown breakdown{!process.status, process.status.value_or(0)};
  throw TransformFailed(fmt::format("{}. Its stderr begins:\n{:.1000}",
                                    breakdown.describe("the transform"), process.errors));
}

std::string as_common_js(const std::string& text) {
  return fmt::format(
      "((module) => (Function(\"module\", \"exports\", {}).call(module.exports, module, "
      "module.exports), module.exports))({{ exports: {{}} }})",
      nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
}

std::string as_url_path(const std::filesystem::path& path) {
  std::string escaped;
  for (const unsigned char unit : path.string()) {
    const bool is_plain =
        std::isalnum(unit) != 0 || unit == '/' || unit == '.' || unit == '-' || unit == '_';
    escaped += is_plain ? std::string(1, static_cast<char>(unit)) : fmt::format("%{:02X}", unit);
  }
  return escaped;
}

std::string_view shared_harness() {
  return
#include "embedded/observe.js.inc"
#include "embedded/preload.js.inc"
      ;
}

std::string_view probe_harness() {
  return
#include "embedded/probe.js.inc"
      ;
}

}  // namespace loopcheck::engines
