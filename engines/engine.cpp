#include "engines/engine.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/text.hpp"

namespace loopcheck::engines {
namespace {

struct KnownEngine {
  std::string_view name;
  std::vector<std::string> programs;
  Profile profile;
  Command arguments;
  std::string_view preferences = {};
};

// No name resolves, so nothing but the page on 127.0.0.1 can be reached.
constexpr std::string_view kFirefoxPreferences = R"(
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("app.update.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("toolkit.telemetry.enabled", false);
user_pref("privacy.reduceTimerPrecision", false);
)";

std::vector<KnownEngine> known_engines() {
  Command chromium{"--headless",
                   "--disable-gpu",
                   "--disable-quic",
                   "--no-first-run",
                   "--no-proxy-server",
                   "--disable-background-networking",
                   "--disable-component-update",
                   "--disable-sync",
                   "--disable-breakpad",
                   "--disable-background-timer-throttling",
                   "--disable-renderer-backgrounding",
                   "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
                   "--user-data-dir={profile}",
                   "{}"};
  // Chromium refuses to start as root with its sandbox on.
  if (geteuid() == 0) chromium.insert(chromium.begin(), "--no-sandbox");
  return {
      {"node", {"node", "nodejs"}, Profile::Node, {"{}"}},
      {"bun", {"bun"}, Profile::Node, {"--no-install", "{}"}},
      {"deno",
       {"deno"},
       Profile::Node,
       {"run", "--quiet", "--no-config", "--no-code-cache", "--cached-only", "--allow-read",
        "--allow-env", "{}"}},
      {"qjs", {"qjs"}, Profile::Ecmascript, {"{}"}},
      {"chromium", {"chromium", "chromium-browser", "google-chrome"}, Profile::Browser, chromium},
      {"firefox",
       {"firefox", "firefox-esr"},
       Profile::Browser,
       {"--headless", "--no-remote", "--profile", "{profile}", "{}"},
       kFirefoxPreferences}};
}

KnownEngine from_template(const std::string& text) {
  const Command words = split_words(text);
  if (words.size() < 2 || text.find("{}") == std::string::npos) {
    throw EngineError(
        fmt::format("unknown engine `{}`; use node, bun, deno, qjs, chromium or firefox, or a "
                    "command with {{}} for the file",
                    text));
  }
  return {"", {words[0]}, Profile::Node, {words.begin() + 1, words.end()}};
}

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
  run_to_end({launch.command[0], "--version"}, folder,
             {launch.start_up_limit, launch.interrupted, keep});
  const std::vector<std::string> lines = split_lines(output);
  return lines.empty() ? "unknown version" : to_utf8(trim(to_utf16(lines[0])));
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
  if (answer.record.empty()) {
    throw EngineError(fmt::format("{} did not run the harness{}: {}", engine.name,
                                  launch.preload.empty() ? "" : " and the preload",
                                  answer.trouble));
  }
  if (!request.timeout) {
    const milliseconds allowance = ceil<milliseconds>(5 * answer.start_up);
    launch.start_up_limit =
        (engine.is_browser ? launch.start_up_limit : launch.patience) + allowance;
    // A browser starts once for many programs.
    launch.patience += engine.is_browser ? allowance / 5 : allowance;
  }
  return nlohmann::json::parse(answer.record);
}

/// The richest profile whose APIs a runtime has.
Profile profile_for(const nlohmann::json& missing) {
  if (!missing.contains("ticks") || !missing.contains("unref")) return Profile::Node;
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
  if (!engine.is_browser && engine.profile == Profile::Browser) {
    lacks({Events, Mutations, WindowMessages, Ports, Throws, UnhandledRejections, Signals,
           LoadEvents, PostedTasks},
          "this runtime has no page");
  }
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

}  // namespace

Engine find_engine(const EngineRequest& request) {
  const std::vector<KnownEngine> all = known_engines();
  const auto found = std::ranges::find(all, request.name, &KnownEngine::name);
  const bool is_known = found != all.end();
  const KnownEngine known = is_known ? *found : from_template(request.name);
  if (!request.preload.empty() && !std::filesystem::is_regular_file(request.preload)) {
    throw EngineError(fmt::format("--preload {}: there is no such file", request.preload.string()));
  }
  if (request.profile == Profile::Cpp)
    throw EngineError("the cpp profile is for loopcheck's own loop; use `loopcheck verify`");
  // A shell has whatever its build was given, so it may claim any profile, as may a command.
  const bool has_fixed_profile = is_known && known.profile != Profile::Ecmascript;
  if (has_fixed_profile && request.profile.value_or(known.profile) != known.profile &&
      request.profile != Profile::Ecmascript) {
    throw EngineError(fmt::format("{} cannot be judged in the {} profile", request.name,
                                  name_of(*request.profile)));
  }

  Engine engine;
  engine.name = request.name;
  engine.is_browser = known.profile == Profile::Browser;
  engine.launch = {known.arguments,
                   request.preload.empty() ? "" : std::filesystem::absolute(request.preload),
                   std::string(known.preferences), request.interrupted};
  engine.launch.runs_modules = has_fixed_profile;
  if (engine.is_browser) engine.launch.start_up_limit *= 2;
  engine.launch.command.insert(engine.launch.command.begin(), locate(known, request.binary));

  const nlohmann::json answer = probe(engine, request);
  const std::vector<std::string> runtime = answer.at("runtime");
  engine.runtime =
      is_known ? request.name : std::filesystem::path(known.programs[0]).filename().string();
  if (!runtime.empty()) engine.runtime = runtime[0];
  if (is_known && engine.runtime == engine.name) {
    engine.version = version_of(engine.launch);
  } else {
    engine.version = runtime.empty() ? "unknown version" : runtime[0] + " " + runtime[1];
  }
  engine.profile = request.profile.value_or(has_fixed_profile ? known.profile
                                                              : profile_for(answer.at("missing")));
  engine.has_fake_clock = answer.at("fakeClock");
  engine.replaced = answer.at("replaced");
  engine.preload_exports_something = engine.has_fake_clock || !answer.at("without").empty();
  leave_out_features(engine, answer);
  engine.can_batch = !engine.is_browser && !answer.at("missing").contains("immediates") &&
                     engine.profile != Profile::Browser;
  engine.can_overlap = engine.can_batch && !engine.has_fake_clock &&
                       engine.profile != Profile::Core &&
                       !answer.at("missing").contains("exit-events");
  return engine;
}

}  // namespace loopcheck::engines
