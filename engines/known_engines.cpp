#include "engines/known_engines.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace loopcheck::engines {
namespace {

constexpr std::string_view kFirefoxPreferences =
#include "embedded/firefox.prefs.inc"
    ;

// The program's worker has no way out to a network.
constexpr std::string_view kWorkerdConfig = R"(using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (services = [
  (name = "internet", network = (allow = [])),
  (name = "main", worker = (
    modules = [(name = "main", esModule = embed "program.cjs")],
    compatibilityDate = "2025-01-01")),
]);
)";

constexpr Surround kInAWorker{"export default { async test() {\n", "await checkedEnd;\n} };\n"};
constexpr Surround kOnGlibsLoop{"", R"({
  let isOver = false;
  checkedEnd.then(() => (isOver = true));
  while (!isOver) imports.gi.GLib.MainContext.default().iteration(true);
}
)"};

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
                   "--user-data-dir={settings}",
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
      {"jsc", {"jsc"}, Profile::Ecmascript, {"{}"}},
      {"spidermonkey",
       {"js140", "js128", "js115", "js102", "spidermonkey"},
       Profile::Ecmascript,
       {"{}"}},
      {"gjs", {"gjs"}, Profile::Ecmascript, {"{}"}, "", kOnGlibsLoop},
      {"workerd",
       {"workerd"},
       Profile::Ecmascript,
       {"test", "{settings}"},
       kWorkerdConfig,
       kInAWorker,
       1000},
      {"chromium", {"chromium", "chromium-browser", "google-chrome"}, Profile::Browser, chromium},
      {"firefox",
       {"firefox", "firefox-esr"},
       Profile::Browser,
       {"--headless", "--no-remote", "--profile", "{settings}", "{}"},
       kFirefoxPreferences}};
}

}  // namespace

KnownEngine engine_named(const std::string& text) {
  const std::vector<KnownEngine> all = known_engines();
  if (const auto found = std::ranges::find(all, text, &KnownEngine::name); found != all.end())
    return *found;
  const Command words = split_words(text);
  if (words.size() < 2 || text.find("{}") == std::string::npos) {
    throw EngineError(fmt::format(
        "unknown engine `{}`; use {}, or a command with {{}} for the file", text, kEngineNames));
  }
  return {"", {words[0]}, Profile::Node, {words.begin() + 1, words.end()}};
}

}  // namespace loopcheck::engines
