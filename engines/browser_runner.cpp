#include <fmt/format.h>
#include <httplib.h>

#include <condition_variable>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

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
  explicit Session(const Launch& launch)
      : interrupted_(launch.interrupted), start_up_(launch.start_up_limit) {
    // Other users of this machine can reach the port, but cannot guess the path.
    std::random_device entropy;
    const std::string root =
        fmt::format("/{:08x}{:08x}{:08x}{:08x}/", entropy(), entropy(), entropy(), entropy());
    std::ostringstream preload;
    if (!launch.preload.empty()) preload << std::ifstream(launch.preload, std::ios::binary).rdbuf();
    serve(root + "page", "text/html", "<!doctype html><body><script src=page.js></script>");
    serve(root + "frame", "text/html",
          "<!doctype html><body><script>onerror = (message) => { window.failure = message; "
          "};</script><script src=frame.js></script>"
          "<script>frameElement.whileLoading?.(harness)</script>");
    serve(root + "page.js", "text/javascript",
          fmt::format("{}{}servePrograms();\n", shared_harness(), kPageHarness));
    serve(
        root + "frame.js", "text/javascript",
        fmt::format(
            "window.harness = ((preload) => {{\n{}{}{}return prepareFrame(preload);\n}})(function "
            "(module, exports) {{\n{}\n}});\nonerror = null;\n",
            shared_harness(), probe_harness(), kFrameHarness, preload.str()));
    server_.Post(root + "exchange",
                 [this](const httplib::Request& request, httplib::Response& response) {
                   exchange(request, response);
                 });
    server_.set_tcp_nodelay(true);
    server_.set_keep_alive_timeout(1);
    const int port = server_.bind_to_any_port("127.0.0.1");
    if (port <= 0) throw EngineError("cannot listen on 127.0.0.1");

    const std::string profile = folder_.write("profile/user.js", launch.preferences).parent_path();
    browser_.emplace(
        fill_in(fill_in(launch.command, "{}", fmt::format("http://127.0.0.1:{}{}page", port, root)),
                "{profile}", profile),
        folder_);
    listener_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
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
    server_.stop();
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
      if (interrupted_ != nullptr && *interrupted_) throw Interrupted{};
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
  void serve(const std::string& path, const std::string& type, std::string content) {
    server_.Get(path, [type, body = std::move(content)](const httplib::Request& /*request*/,
                                                        httplib::Response& response) {
      response.set_header("Cache-Control", "max-age=3600");
      // Whatever a program fetches, it reaches nothing but this server.
      response.set_header("Content-Security-Policy",
                          "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'");
      response.set_content(body, type + "; charset=utf-8");
    });
  }

  void exchange(const httplib::Request& request, httplib::Response& response) {
    std::unique_lock lock(mutex_);
    has_answered_ = true;
    if (!request.body.empty()) result_ = request.body;
    changed_.notify_all();
    changed_.wait(lock, [this] { return !job_.empty() || is_closing_; });
    response.status = is_closing_ ? 410 : 200;
    response.set_content(std::exchange(job_, {}), "application/json");
  }

  const std::atomic<bool>* interrupted_;
  /// Allowed for on top of the first job.
  std::chrono::milliseconds start_up_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string job_;
  std::optional<std::string> result_;
  bool has_answered_ = false;
  bool is_closing_ = false;
  ScratchFolder folder_;
  httplib::Server server_;
  std::optional<Child> browser_;
  std::jthread listener_;
};

class BrowserRunner final : public Runner {
 public:
  using Runner::Runner;

  Probe probe() override {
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
      jobs.push_back({{"source", *script.source},
                      {"patience", (patience + script.duration).count()},
                      {"waitsForLoad", script.waits_for_load}});
      limit += 3 * script.duration + (&script == scripts.data() ? patience : patience / 4);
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
