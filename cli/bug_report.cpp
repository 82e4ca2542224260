#include "cli/bug_report.hpp"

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

bool is_about_timing(const Sighting& sighting) {
  const Symptom symptom = sighting.assessment.signature.symptom;
  return symptom == Symptom::EarlyTimer || symptom == Symptom::LateTimer;
}

std::string indented(const std::string& text) {
  std::string result;
  for (const std::string& line : split_lines(text)) result += "  " + line + "\n";
  return result;
}

/// Logs how long each timer waited, where the order alone shows nothing.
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

/// A fence that nothing in the text can close.
std::string fenced(std::string_view language, const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n\n", fence, language, printable(text),
                     text.empty() || text.ends_with('\n') ? "" : "\n");
}

std::string output_block(const Lines& lines, const Lines& other) {
  constexpr std::size_t kAround = 20;
  const auto parting =
      static_cast<std::size_t>(std::ranges::mismatch(lines, other).in1 - lines.begin());
  const std::size_t first = parting - std::min(parting, kAround);
  const std::size_t end = std::min(lines.size(), parting + kAround);
  std::string text = first > 0 ? fmt::format("({} lines, the same in both)\n", first) : "";
  for (std::size_t at = first; at < end; ++at) text += lines[at] + "\n";
  if (end < lines.size()) text += fmt::format("({} more lines)\n", lines.size() - end);
  return lines.empty() ? "Nothing.\n\n" : fenced("text", text);
}

}  // namespace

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

std::string bug_report(const Engine& engine, const Sighting& sighting, const Standalone& standalone,
                       const std::string& note) {
  const Assessment& assessment = sighting.assessment;
  const RuleInfo& rule = info_of(assessment.signature.rule);
  std::vector<std::string> versions = engine.packages;
  versions.push_back(engine.runtime + ": " + engine.version);
  std::string text = fmt::format(
      "# The ordering rule `{}` is broken\n\n> {}\n\n{}## Versions\n\n{}## To reproduce\n\n",
      rule.id, rule.summary, fenced("text", assessment.explanation),
      fenced("text", fmt::to_string(fmt::join(versions, "\n"))));
  for (const auto& [name, content] : standalone.files) {
    const std::string extension = std::filesystem::path(name).extension();
    text += fmt::format("`` {} ``:\n\n{}", printable(name),
                        fenced(extension.ends_with("js") ? "js" : "text", content));
  }
  text += fenced("sh", standalone.command) + (note.empty() ? "" : note + "\n");
  if (is_about_timing(sighting)) {
    text +=
        "## Expected\n\nEach timer waits as the rule says.\n\n## Actual\n\nThe program logs how "
        "long each one waited.\n\n";
  } else if (assessment.expected == sighting.observed.lines) {
    text +=
        "## Expected\n\nThe process ends as the rule says.\n\n## Actual\n\nIts output is right, "
        "but it ends as told above.\n\n";
  } else {
    text += "## Expected\n\nOne of the permitted outputs:\n\n" +
            output_block(assessment.expected, sighting.observed.lines) + "## Actual\n\n" +
            output_block(sighting.observed.lines, assessment.expected);
  }
  constexpr std::array<std::string_view, 3> kAuthorities{
      "A standard says so", "It is documented", "Nothing promises it, but Node always does so"};
  return text + fmt::format("## Source\n\n{}: {}.\n",
                            kAuthorities.at(static_cast<std::size_t>(rule.level)), rule.source);
}

}  // namespace loopcheck::cli
