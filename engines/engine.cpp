#include "engines/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engines/known_engines.hpp"
#include "engines/packages.hpp"
#include "model/text.hpp"
#include "properties/campaign/source_file.hpp"

namespace loopcheck::engines {
namespace {

std::string locate(const KnownEngine& known, const std::string& binary) {
  for (const std::string& name : binary.empty() ? known.programs : std::vector{binary}) {
    if (const std::optional<std::filesystem::path> path = find_program(name)) return *path;
  }
  if (!binary.empty())
    throw EngineError(fmt::format("--binary {}: not found, or not executable", binary));
  throw EngineError(fmt::format(
      "{} was not found on PATH; install it, or give its place with --binary", known.programs[0]));
}

std::string version_of(const Launch& launch) {
  const ScratchFolder folder;
  std::string output;
  const auto keep = [&](std::string_view part) {
    output += part;
    return output.find('\n') == std::string::npos ? Pace::Same : Pace::Runaway;
  };
  const Finished process = run_to_end({launch.command[0], "--version"}, folder,
                                      {launch.start_up_limit, launch.interrupted, keep});
  const std::vector<std::string> lines = split_lines(output);
  return lines.empty() || process.status.value_or(0) != 0 ? "unknown version"
                                                          : to_utf8(trim(to_utf16(lines[0])));
}

/// Also scales the time limits to the engine's start-up, unless the user set them.
nlohmann::json probe(Engine& engine, const EngineRequest& request) {
  using std::chrono::ceil;
  using std::chrono::milliseconds;
  Launch& launch = engine.launch;
  if (request.timeout)
    launch.patience = launch.start_up_limit = ceil<milliseconds>(*request.timeout);
  const Probe answer = engine.make_runner()->probe();
  if (answer.record.empty() && answer.timed_out) {
    throw EngineTooSlow(
        fmt::format("{} did not start a program within {:g} s; --timeout gives it longer",
                    engine.name, std::chrono::duration<double>(launch.start_up_limit).count()));
  }
  nlohmann::json found = answer.record.empty() ? nlohmann::json{{"error", answer.trouble}}
                                               : nlohmann::json::parse(answer.record);
  if (found.contains("error")) {
    throw EngineError(fmt::format("{} did not run the harness{}{}: {}", engine.name,
                                  launch.preload.path.empty() ? "" : " and the preload",
                                  launch.transform.empty() ? "" : " after the transform",
                                  found.at("error").get<std::string>()));
  }
  if (!request.timeout) {
    const milliseconds allowance = ceil<milliseconds>(5 * answer.start_up);
    launch.start_up_limit =
        (engine.is_browser ? launch.start_up_limit : launch.patience) + allowance;
    // A browser starts once for many programs.
    launch.patience += engine.is_browser ? allowance / 5 : allowance;
  }
  return found;
}

/// The richest profile whose APIs a runtime has.
Profile profile_for(const nlohmann::json& missing) {
  if (!missing.contains("ticks") || (!missing.contains("unref") && !missing.contains("refresh")))
    return Profile::Node;
  return missing.contains("timeouts") ? Profile::Ecmascript : Profile::Core;
}

void leave_out_features(Engine& engine, const nlohmann::json& answer) {
  using enum Feature;
  const auto lacks = [&](std::initializer_list<Feature> features, const std::string& reason) {
    for (const Feature feature : features) {
      engine.left_out.emplace(feature, reason);
      engine.unavailable.set(feature);
    }
  };
  for (const auto& [name, reason] : answer.at("missing").items())
    lacks({*feature_named(name)}, reason);
  lacks({Clicks}, "only a user can click");
  if (!engine.is_browser && engine.profile == Profile::Browser && !answer.at("hasDocument")) {
    lacks({Events, Mutations, WindowMessages, Ports, Throws, UnhandledRejections, Signals,
           LoadEvents, PostedTasks},
          "this runtime has no page");
  } else if (!engine.is_browser && engine.profile == Profile::Browser) {
    lacks({UnhandledRejections}, "the runtime reports them, and not the emulator");
    lacks({Fetch, LoadEvents}, "an emulator's page is not loaded from a server");
  }
  if (!engine.launch.runs_at_the_top_level())
    lacks({TopLevelAwait, LoadEvents}, "the preload starts the programs");
  if (!engine.launch.transform.empty()) lacks({TopLevelAwait}, "the transform gets scripts");
  if (engine.has_fake_clock) {
    lacks({BusyWaits, Io, TimersPromises, Ports, WindowMessages, Fetch, Unref, Throws, FatalErrors,
           UnhandledRejections, Signals, ExitEvents, TimerHandles, SleepOptions, InnerTimers,
           PostedTasks, LoadEvents},
          "the clock is fake");
  }
  engine.left_out.emplace(LongDelays, "they would take too long");
  for (const nlohmann::json& name : answer.at("without")) {
    const std::optional<Feature> feature =
        feature_named(name.is_string() ? name.get<std::string>() : "");
    if (!feature) {
      throw EngineError(fmt::format(
          "the preload leaves out {}, which is not a feature; docs/engines.md lists them",
          name.dump()));
    }
    engine.left_out.emplace(*feature, "left out by the preload");
  }
  std::erase_if(engine.left_out, [&](const auto& entry) {
    return !info_of(entry.first).profiles.has(engine.profile);
  });
  if (engine.profile == Profile::Ecmascript && !answer.at("missing").contains("timeouts"))
    engine.left_out.emplace(Timeouts, "the ecmascript profile has none");
}

Preload read_preload(const std::filesystem::path& path) {
  constexpr std::size_t kLargestPreload = std::size_t{64} << 20;
  if (path.empty()) return {};
  if (!std::filesystem::is_regular_file(path))
    throw EngineError(fmt::format("--preload {}: there is no such file", path.string()));
  const SourceFile file = SourceFile::read(path, kLargestPreload);
  Preload preload{std::filesystem::absolute(path),
                  to_utf8(file.checked([&] { return decode_text_file(file.bytes); }))};
  preload.is_module = path.extension() == ".mjs" ||
                      (path.extension() != ".cjs" &&
                       std::ranges::any_of(split_lines(preload.text), [](const std::string& line) {
                         return line.starts_with("import ") || line.starts_with("export ");
                       }));
  return preload;
}

/// Takes in what the preload exports, apart from the features.
void note_exports(Engine& engine, const nlohmann::json& answer) {
  Launch& launch = engine.launch;
  launch.has_require = answer.at("hasRequire");
  launch.loads_late = answer.at("loadsLate");
  launch.wraps = answer.at("wraps");
  launch.has_windows = answer.at("hasWindows");
  engine.replaced = answer.at("replaced");
  engine.has_fake_clock = answer.contains("clock");
  engine.preload_exports_something = engine.has_fake_clock || launch.wraps ||
                                     answer.at("hasDocument") != engine.is_browser ||
                                     !answer.at("without").empty();
  for (const nlohmann::json& name : answer.at("waive")) {
    const std::optional<Rule> rule = rule_named(name.is_string() ? name.get<std::string>() : "");
    if (!rule) {
      throw EngineError(fmt::format(
          "the preload waives {}, which is not a rule; `loopcheck rules` lists them", name.dump()));
    }
    engine.waivers.rules.set(index_of(*rule));
  }
  if (!engine.has_fake_clock) return;

  // fake-timers takes more than these in one advance for an endless loop, and says so in its docs.
  engine.most_queued_tasks = 1000;
  // Small steps first, which end before, on and between the deadlines of a program's timers.
  const nlohmann::json& clock = answer.at("clock");
  if (clock.at("partial")) launch.clock_steps = {3, 1, 2, 5};
  for (const int step : clock.at("whole") ? std::vector{0} : std::vector{9, 40, 400})
    launch.clock_steps.push_back(step);
  if (!clock.at("synchronous")) return;
  engine.waivers.make_synchronous(Source::Timer);
  for (const auto& [api, source] : {std::pair{"setImmediate", Source::Immediate},
                                    {"requestAnimationFrame", Source::Frame},
                                    {"requestIdleCallback", Source::Idle}}) {
    if (launch.has_windows || std::ranges::count(engine.replaced, api) > 0)
      engine.waivers.make_synchronous(source);
  }
}

Profile choose_profile(const KnownEngine& known, std::optional<Profile> wanted,
                       const nlohmann::json& answer) {
  // A shell has whatever its build was given, so it may claim any profile, as may a command.
  const bool is_fixed = !known.name.empty() && known.profile != Profile::Ecmascript;
  Profile own = is_fixed ? known.profile : profile_for(answer.at("missing"));
  if (answer.at("hasWindows") || (!is_fixed && answer.at("hasDocument"))) own = Profile::Browser;
  const bool has_a_page = answer.at("hasDocument") || !answer.at("missing").contains("frames");
  if (is_fixed && wanted.value_or(own) != own && wanted != Profile::Ecmascript &&
      !(wanted == Profile::Browser && has_a_page))
    throw EngineError(
        fmt::format("{} cannot be judged in the {} profile", known.name, name_of(*wanted)));
  return wanted.value_or(own);
}

}  // namespace

Command command_from(std::string_view option, const std::string& text) {
  Command command = split_words(text);
  const std::optional<std::filesystem::path> program =
      command.empty() ? std::nullopt : find_program(command[0]);
  if (!program || text.find("{}") == std::string::npos)
    throw EngineError(fmt::format("{} needs a program that exists, and {{}} for the file", option));
  command[0] = *program;
  return command;
}

Engine find_engine(const EngineRequest& request) {
  const KnownEngine known = engine_named(request.name);
  if (request.profile == Profile::Cpp)
    throw EngineError("the cpp profile is for loopcheck's own loop; use `loopcheck verify`");

  Engine engine;
  engine.name = request.name;
  engine.is_browser = known.profile == Profile::Browser;
  engine.waivers.rules = request.waived;
  engine.most_queued_tasks = known.most_timers;
  Launch& launch = engine.launch = {
      known.arguments,
      read_preload(request.preload),
      std::string(known.settings),
      known.surround,
      request.transform.empty() ? Command() : command_from("--transform", request.transform),
      request.interrupted};
  launch.runs_modules = !known.name.empty() && known.profile != Profile::Ecmascript;
  if (engine.is_browser) launch.start_up_limit *= 2;
  launch.command.insert(known.name.empty() ? launch.command.begin() : launch.command.end() - 1,
                        request.flags.begin(), request.flags.end());
  launch.command.insert(launch.command.begin(), locate(known, request.binary));

  const nlohmann::json answer = probe(engine, request);
  const std::vector<std::string> runtime = answer.at("runtime");
  engine.runtime = known.name.empty() ? std::filesystem::path(known.programs[0]).filename().string()
                                      : request.name;
  if (!runtime.empty()) engine.runtime = runtime[0];
  if (engine.runtime == known.name) {
    // jsc would open its prompt.
    engine.version = known.name == "jsc" ? "unknown version" : version_of(launch);
  } else {
    engine.version = runtime.empty() ? "unknown version" : runtime[0] + " " + runtime[1];
  }
  engine.packages = packages_behind(launch);
  engine.profile = choose_profile(known, request.profile, answer);
  note_exports(engine, answer);
  leave_out_features(engine, answer);

  const nlohmann::json& missing = answer.at("missing");
  if (launch.has_windows) {
    engine.can_batch = engine.can_overlap = launch.has_require && !engine.has_fake_clock;
  } else {
    engine.can_batch =
        !engine.is_browser && !missing.contains("immediates") && engine.profile != Profile::Browser;
    engine.can_overlap = engine.can_batch && !engine.has_fake_clock &&
                         engine.profile != Profile::Core && !missing.contains("exit-events");
  }
  // The least that a nested timer waits, and a little.
  if (engine.waivers.puts_off_jobs())
    launch.time_per_job = std::chrono::milliseconds(engine.is_browser ? 5 : 2);
  return engine;
}

}  // namespace loopcheck::engines
