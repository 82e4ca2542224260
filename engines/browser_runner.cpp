#include <fmt/format.h>

#include <condition_variable>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "engines/page_server.hpp"
#include "engines/runner.hpp"

namespace loopcheck::engines {
namespace {

constexpr std::string_view kPageHarness =
#include "embedded/page.js.inc"
    ;
constexpr std::string_view kFrameHarness =
#include "embedded/frame.js.inc"
    ;

/// One browser process, and the server on loopback with which its page trades results for jobs.
class Session {
 public:
  explicit Session(const Launch& launch) : launch_(launch), start_up_(launch.start_up_limit) {
    const std::string profile = folder_.write("profile/user.js", launch.settings).parent_path();
    const std::string address = fmt::format("http://127.0.0.1:{}{}page", server_.port(), root_);
    browser_.emplace(fill_in(fill_in(launch.command, "{}", address), "{settings}", profile),
                     folder_);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  ~Session() {
    browser_.reset();
    {
      const std::lock_guard lock(mutex_);
      is_closing_ = true;
    }
    changed_.notify_all();
  }

  /// Nothing if the browser has died or does not answer in time.
  std::optional<std::string> run(const nlohmann::json& job, std::chrono::milliseconds limit) {
    std::unique_lock lock(mutex_);
    job_ = job.dump();
    result_.reset();
    changed_.notify_all();
    const auto deadline = std::chrono::steady_clock::now() + limit + std::exchange(start_up_, {});
    while (!changed_.wait_for(lock, std::chrono::milliseconds(20),
                              [this] { return result_.has_value(); })) {
      if (launch_.interrupted != nullptr && *launch_.interrupted) throw Interrupted{};
      if (has_died() || std::chrono::steady_clock::now() > deadline) break;
    }
    return result_;
  }

  bool has_answered() {
    const std::lock_guard lock(mutex_);
    return has_answered_;
  }
  bool has_died() { return !browser_ || browser_->status().has_value(); }
  std::string errors() const { return browser_ ? browser_->errors() : ""; }

 private:
  // Other users of this machine can reach the port, but cannot guess the path.
  static std::string secret_root() {
    std::random_device entropy;
    return fmt::format("/{:08x}{:08x}{:08x}{:08x}/", entropy(), entropy(), entropy(), entropy());
  }

  std::string frame_script() const {
    const Preload& preload = launch_.preload;
    const nlohmann::json job{{"loadsLate", launch_.loads_late},
                             {"jobsMayWait", launch_.time_per_job.count() > 0},
                             {"clockSteps", launch_.clock_steps}};
    return fmt::format(
        "window.harness = ((load) => {{\n{}{}{}return prepareFrame(load, {});\n}})(() => "
        "{});\nonerror = null;\n",
        shared_harness(), probe_harness(), kFrameHarness, job.dump(),
        preload.is_module ? fmt::format("import(\"./files/{}\")", kPreloadName)
                          : as_common_js(preload.text));
  }

  /// The preload, and the scripts in and below its folder, which it may import.
  std::optional<Reply> script_beside_the_preload(const std::filesystem::path& name) const {
    const Preload& preload = launch_.preload;
    if (name == kPreloadName) return Reply{"text/javascript", preload.text};
    if (!preload.is_module || name.is_absolute() || std::ranges::count(name, "..") > 0 ||
        (name.extension() != ".js" && name.extension() != ".mjs"))
      return std::nullopt;
    std::ostringstream text;
    if (!(text << std::ifstream(preload.path.parent_path() / name, std::ios::binary).rdbuf()))
      return std::nullopt;
    return Reply{"text/javascript", text.str()};
  }

  std::optional<Reply> answer(std::string_view path, const std::string& body) {
    if (!path.starts_with(root_)) return std::nullopt;
    path.remove_prefix(root_.size());
    if (path == "page")
      return Reply{"text/html", "<!doctype html><body><script src=page.js></script>"};
    if (path == "frame") {
      return Reply{
          "text/html",
          "<!doctype html><body><script>onerror = (message) => { window.failure = message; "
          "};</script><script src=frame.js></script>"
          "<script>frameElement.whileLoading?.(harness)</script>"};
    }
    if (path == "page.js")
      return Reply{"text/javascript",
                   fmt::format("{}{}servePrograms();\n", shared_harness(), kPageHarness)};
    if (path == "frame.js") return Reply{"text/javascript", frame_script()};
    constexpr std::string_view kFiles = "files/";
    if (path.starts_with(kFiles)) return script_beside_the_preload(path.substr(kFiles.size()));
    return path == "exchange" ? exchange(body) : std::nullopt;
  }

  std::optional<Reply> exchange(const std::string& result) {
    std::unique_lock lock(mutex_);
    has_answered_ = true;
    if (!result.empty()) result_ = result;
    changed_.notify_all();
    changed_.wait(lock, [this] { return !job_.empty() || is_closing_; });
    if (is_closing_) return std::nullopt;
    return Reply{"application/json", std::exchange(job_, {})};
  }

  static constexpr std::string_view kPreloadName = "loopcheck-preload";

  const Launch& launch_;
  const std::string root_ = secret_root();
  /// Allowed for on top of the first job.
  std::chrono::milliseconds start_up_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string job_;
  std::optional<std::string> result_;
  bool has_answered_ = false;
  bool is_closing_ = false;
  ScratchFolder folder_;
  PageServer server_{
      [this](std::string_view path, const std::string& body) { return answer(path, body); }};
  std::optional<Child> browser_;
};

class BrowserRunner final : public Runner {
 public:
  using Runner::Runner;

  Probe probe() override {
    transformed("");
    const auto start = std::chrono::steady_clock::now();
    const std::optional<std::string> output =
        session().run(nlohmann::json::array({{{"patience", 0}}}), {});
    HarnessReader reader;
    reader.read(output.value_or(""));
    return {reader.probed, std::chrono::steady_clock::now() - start,
            !output && !session().has_died(),
            output.value_or("the browser did not load the page. Its stderr ends:\n" +
                            session().errors())};
  }

  Observed run_alone(const Script& script) override { return observe({&script, 1})[0]; }

  std::vector<Observed> run_batch(std::span<const Script> scripts) override {
    return observe(scripts.first(1));
  }

  std::vector<Observed> run_overlapped(std::span<const Script> scripts) override {
    std::vector<Observed> programs = observe(scripts);
    for (Observed& program : programs) program.company = Company::Overlapped;
    return programs;
  }

  void restart() override { session_.reset(); }

 private:
  std::vector<Observed> observe(std::span<const Script> scripts) {
    nlohmann::json jobs;
    std::chrono::milliseconds limit = 2 * patience;
    for (const Script& script : scripts) {
      jobs.push_back({{"source", transformed(*script.source)},
                      {"patience", (patience + own_waits(script)).count()},
                      {"waitsForLoad", script.waits_for_load}});
      limit += 3 * own_waits(script) + (&script == scripts.data() ? patience : patience / 4);
    }
    if (const auto output = session().run(jobs, limit)) {
      HarnessReader reader;
      reader.read(*output);
      if (reader.programs.size() != scripts.size()) reader.programs.assign(scripts.size(), {});
      return std::move(reader.programs);
    }
    std::vector<Observed> programs(scripts.size());
    Observed& observed = programs.back();
    if (session().has_died()) {
      observed.end = End::Crashed;
      observed.detail = "the browser died";
      observed.errors = session().errors();
    } else if (session().has_answered()) {
      observed.end = End::Hung;
      observed.detail = "the page stopped answering";
    } else {
      observed.detail = "the browser did not start in time; --timeout gives it longer";
    }
    restart();
    return programs;
  }

  Session& session() {
    if (session_ == nullptr) session_ = std::make_unique<Session>(launch_);
    return *session_;
  }

  std::unique_ptr<Session> session_;
};

}  // namespace

std::unique_ptr<Runner> make_browser_runner(const Launch& launch) {
  return std::make_unique<BrowserRunner>(launch);
}

}  // namespace loopcheck::engines
