#include "cli/standalone.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/report.hpp"
#include "engines/packages.hpp"
#include "model/syntax/print.hpp"
#include "model/text.hpp"

namespace loopcheck::cli {
namespace {

using namespace engines;

std::string indented(const std::string& text) {
  std::string result;
  for (const std::string& line : split_lines(text)) result += "  " + line + "\n";
  return result;
}

std::string stopwatch(const Engine& engine) {
  return fmt::format(R"(for (const name of ["setTimeout", "setInterval"]) {{
  const start = {0}[name], now = () => {1};
  {0}[name] = (callback, delay, ...rest) => {{
    const then = now();
    const timed = (...values) => (console.log(`${{delay}} ms asked, ${{now() - then}} waited`), callback(...values));
    return start.call({0}, timed, delay, ...rest);
  }};
}}
)",
                     engine.launch.has_windows ? "window" : "globalThis",
                     engine.has_fake_clock ? "setUp.clock.now()" : "Date.now()");
}

/// Takes the steps that ClockDriver in the harness took, in a form that a maintainer can read.
std::string clock_driver(const Launch& launch, bool logs_steps) {
  const bool is_partial = launch.clock_steps.size() > 1;
  return fmt::format(
      "const step = async (n) => {{\n{}  if (n < 60) later(() => step(n + 1));\n}};\nlater(() => "
      "step(0));\n",
      is_partial
          ? fmt::format(
                "  const ms = [{}][n % {}];\n{}  await (ms ? setUp.clock.advanceBy(ms) : "
                "setUp.clock.advance());\n",
                fmt::join(launch.clock_steps, ", "), launch.clock_steps.size(),
                logs_steps ? "  if (n < 5) console.log(`advancing by ${ms || \"all\"}`);\n" : "")
          : "  await setUp.clock.advance();\n");
}

/// The program, started as the preload says.
std::string started(const Engine& engine, const Sighting& sighting) {
  const Launch& launch = engine.launch;
  std::string text = print(sighting.test.program);
  const std::string timing = is_about_timing(sighting) ? stopwatch(engine) : "";
  if (launch.has_windows) {
    text = fmt::format(
        "const window = setUp.window();\nwindow.console = console;\n{}const program = () => "
        "{{\n{}}};\n"
        "const script = window.document.createElement(\"script\");\n"
        "script.textContent = `(${{program}})()`;\nwindow.document.body.appendChild(script);\n",
        timing, indented(text));
  } else if (launch.wraps) {
    text = timing + "setUp.wrap(() => {\n" + indented(text) + "});\n";
  } else {
    text = timing + text;
  }
  return engine.has_fake_clock ? text + clock_driver(launch, !timing.empty()) : text;
}

std::string script_of(const Engine& engine, const Sighting& sighting, const std::string& preload) {
  const Launch& launch = engine.launch;
  std::string text = started(engine, sighting);
  const bool is_used = engine.has_fake_clock || launch.wraps || launch.has_windows;
  const std::string file =
      Json("./" + (launch.loads_late || sighting.test.entry == Entry::Module ? as_url_path(preload)
                                                                             : preload))
          .dump();
  if (launch.loads_late) {
    text = fmt::format(
        "import({}).then(async (exported) => {{\n  const setUp = {{ ...exported, ...(await "
        "exported.default) }};\n"
        "  later(() => {{\n{}  }});\n}});\n",
        file, indented(indented(text)));
  } else if (!preload.empty() && !launch.has_require) {
    text = "const module = { exports: {} };\n" + launch.preload.text + "\n" +
           (is_used ? "const setUp = module.exports;\n" : "") + text;
  } else if (!preload.empty() && sighting.test.entry == Entry::Module) {
    text = fmt::format("import {}{};\n", is_used ? "setUp from " : "", file) + text;
  } else if (!preload.empty()) {
    text = fmt::format("{}require({});\n", is_used ? "const setUp = " : "", file) + text;
  }
  if (launch.loads_late || engine.has_fake_clock) text = "const later = setTimeout;\n" + text;
  if (!launch.has_require && !engine.is_browser)
    text = "const console = globalThis.print ? { log: print } : globalThis.console;\n" + text;
  if (launch.surround.after.empty()) return text;
  return fmt::format("{}{}const checkedEnd = new Promise((end) => setTimeout(end, 1000));\n{}",
                     launch.surround.before, text, launch.surround.after);
}

}  // namespace

bool is_about_timing(const Sighting& sighting) {
  const Symptom symptom = sighting.assessment.signature.symptom;
  return symptom == Symptom::EarlyTimer || symptom == Symptom::LateTimer;
}

Standalone standalone_of(const Engine& engine, const std::string& transform,
                         const Sighting& sighting) {
  const Launch& launch = engine.launch;
  const std::string preload = launch.preload.path.filename();
  const std::string script = script_of(engine, sighting, preload);
  Standalone standalone{scripts_of(launch.transform), ""};
  if (!preload.empty() && (launch.has_require || launch.loads_late))
    standalone.files[preload] = launch.preload.text;
  const std::string program = sighting.test.entry == Entry::Module ? "program.mjs" : "program.cjs";
  standalone.files[transform.empty() ? program : "source.js"] = script;
  const auto shell_line = [](const Command& command) {
    std::string line;
    for (const std::string& word : command) line += (line.empty() ? "" : " ") + shell_word(word);
    return line;
  };
  if (!transform.empty())
    standalone.command =
        shell_line(fill_in(split_words(transform), "{}", "source.js")) + " > " + program + "\n";
  Command command = fill_in(fill_in(launch.command, "{}", program), "{settings}", "settings.capnp");
  if (engine.is_browser) {
    standalone.files["page.html"] = "<!doctype html><body><script src=\"program.cjs\"></script>\n";
    command = {command[0], "page.html"};
  } else if (!launch.settings.empty()) {
    standalone.files["settings.capnp"] = launch.settings;
  }
  command[0] = std::filesystem::path(command[0]).filename();
  standalone.command += shell_line(command);
  return standalone;
}

}  // namespace loopcheck::cli
