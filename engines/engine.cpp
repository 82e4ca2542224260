#include "engines/engine.hpp"

#include <fmt/core.h>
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
       {"run", "--quiet", "--no-config", "--no-code-cache", "--allow-read", "--allow-env", "{}"}},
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
  const Finished process = run_to_end({launch.command[0], "--version"}, folder,
                                      std::chrono::seconds(20), launch.interrupted);
  const std::vector<std::string> lines = split_lines(process.output);
  return lines.empty() ? "unknown version" : to_utf8(trim(to_utf16(lines[0])));
}

nlohmann::json probe(const Engine& engine) {
  const std::string output = engine.make_runner()->probe();
  for (const std::string& line : split_lines(output)) {
    if (line.starts_with(kRecordMark)) return nlohmann::json::parse(line.substr(1)).at(1);
  }
  throw EngineError(fmt::format("{} did not run the harness{}: {}", engine.name,
                                engine.launch.preload.empty() ? "" : " and the preload", output));
}

}  // namespace

Engine find_engine(const EngineRequest& request) {
  const std::vector<KnownEngine> all = known_engines();
  const auto found = std::ranges::find(all, request.name, &KnownEngine::name);
  const KnownEngine known = found != all.end() ? *found : from_template(request.name);
  if (!request.preload.empty() && !std::filesystem::is_regular_file(request.preload)) {
    throw EngineError(fmt::format("--preload {}: there is no such file", request.preload.string()));
  }

  Engine engine;
  engine.name = request.name;
  engine.is_browser = known.profile == Profile::Browser;
  engine.launch = {known.arguments,
                   request.preload.empty() ? "" : std::filesystem::absolute(request.preload),
                   std::string(known.preferences), request.interrupted};
  engine.launch.command.insert(engine.launch.command.begin(), locate(known, request.binary));
  engine.profile = request.profile.value_or(known.profile);
  // Only a runtime that we do not know may claim any profile.
  if (engine.profile != known.profile && engine.profile != Profile::Ecmascript &&
      found != all.end()) {
    throw EngineError(
        fmt::format("{} cannot be judged in the {} profile", engine.name, name_of(engine.profile)));
  }
  engine.version = found != all.end() ? version_of(engine.launch) : "unknown version";

  const nlohmann::json answer = probe(engine);
  for (const auto& [name, reason] : answer.at("missing").items()) {
    const std::optional<Feature> feature = feature_named(name);
    if (!feature)
      throw EngineError(fmt::format(
          "the preload leaves out `{}`, which is not a feature; docs/engines.md lists them", name));
    engine.left_out[*feature] = reason;
  }
  if (found == all.end() && !request.profile && engine.left_out.contains(Feature::Ticks))
    engine.profile = Profile::Ecmascript;
  engine.has_fake_clock = answer.at("fakeClock");
  engine.can_batch = !engine.is_browser && !engine.left_out.contains(Feature::Immediates) &&
                     engine.profile != Profile::Browser;

  using enum Feature;
  const auto leave_out = [&](std::initializer_list<Feature> features, const char* reason) {
    for (const Feature feature : features) engine.left_out.emplace(feature, reason);
  };
  leave_out({LongDelays}, "they would take too long");
  leave_out({Clicks}, "only a user can click");
  if (!engine.is_browser && engine.profile == Profile::Browser) {
    leave_out({Events, Mutations, WindowMessages, Ports, Throws, UnhandledRejections},
              "this runtime has no page");
  }
  if (engine.has_fake_clock) {
    leave_out({BusyWaits, Io, TimersPromises, Ports, WindowMessages, Fetch, Unref, Throws,
               FatalErrors, UnhandledRejections},
              "the clock is fake");
  }
  std::erase_if(engine.left_out, [&](const auto& entry) {
    return !feature_catalogue()[static_cast<std::size_t>(entry.first)].profiles.has(engine.profile);
  });
  return engine;
}

}  // namespace loopcheck::engines
