#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <charconv>
#include <csignal>
#include <random>
#include <span>
#include <thread>

namespace loopcheck::cli {
namespace {

std::atomic<bool> interrupted = false;

/// Lets a signal end the run in good order, with its processes and folders cleaned up. A read that
/// is waiting fails, and does not start again.
const std::atomic<bool>* watch_for_interrupt() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
  return &interrupted;
}

/// An unset variable in a CI script would otherwise mean the default, and so check something else.
void require_values(std::span<char*> arguments) {
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    const std::string_view word = arguments[index];
    const std::string_view before = arguments[index - 1];
    if (word.starts_with("--") && word.find('=') == word.size() - 1)
      throw UsageError(
          fmt::format("loopcheck: the value of {} is empty", word.substr(0, word.size() - 1)));
    if (word.find_first_not_of(" \t") != std::string_view::npos) continue;
    throw UsageError(before.starts_with("--")
                         ? fmt::format("loopcheck: the value after {} is empty", before)
                         : fmt::format("loopcheck: argument {} is empty", index));
  }
}

}  // namespace

/// CLI11 alone would read 010 as octal and wrap a negative number around.
CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  return {[=](std::string& text) {
            std::uint64_t value = 0;
            const auto [end, error] =
                std::from_chars(text.data(), text.data() + text.size(), value);
            if (error != std::errc{} || end != text.data() + text.size() || value < least ||
                value > most) {
              return fmt::format("`{}` is not a whole number from {} to {}", text, least, most);
            }
            text = std::to_string(value);
            return std::string();
          },
          ""};
}

CommandLine::CommandLine(const std::string& name, const std::string& description)
    : app_(description, name) {
  app_.set_version_flag("--version", "loopcheck " LOOPCHECK_VERSION);
  app_.require_subcommand(1);
  app_.footer(
      "Exit codes: 0 pass, 1 a rule is broken or the program failed, 2 bad usage or input,\n"
      "3 inconclusive (a budget ran out). `" +
      name + " COMMAND --help` has an example of each.");
  workload_.seed = std::random_device()();
  workload_.jobs = std::max(1U, std::thread::hardware_concurrency());
}

int CommandLine::run(int argc, char** argv) {
  try {
    const int exit_code = parse_and_run(argc, argv);
    // An earlier flush may have failed, and dropped what it held.
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::runtime_error("cannot write the output");
    return exit_code;
  } catch (const UsageError& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "loopcheck: " << error.what() << '\n';
  }
  return interrupted ? kInconclusive : kBadInput;
}

int CommandLine::parse_and_run(int argc, char** argv) {
  require_values({argv, static_cast<std::size_t>(argc)});
  try {
    app_.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app_.exit(error) == 0 ? kPass : kBadInput;
  }
  return actions_.at(app_.get_subcommands().front())();
}

CLI::App& CommandLine::command(const std::string& name, const std::string& description,
                               const std::string& example, std::function<int()> action) {
  CLI::App* added = app_.add_subcommand(name, description)
                        ->footer("Example:\n  " + app_.get_name() + " " + name + " " + example);
  actions_[added] = std::move(action);
  return *added;
}

void CommandLine::add_rules() {
  add_json(command("rules", "List the ordering rules", "--json",
                   [this] { return rules(report_.json); }));
}

void CommandLine::add_profile(CLI::App& app, std::optional<Profile>& profile,
                              const std::string& help) {
  app.add_option_function<std::string>(
         "--profile", [&profile](const std::string& name) { profile = profile_named(name); }, help)
      ->check(CLI::IsMember({"ecmascript", "browser", "node", "core", "cpp"}));
}

void CommandLine::add_file(CLI::App& app) {
  app.add_option("FILE", program_.file, "A .js script or .mjs module; - is standard input")
      ->required();
  add_profile(app, program_.profile, "The host (default: from the program's names)");
}

void CommandLine::add_program(CLI::App& app) {
  add_file(app);
  const CLI::Validator budget = whole_number(1, std::uint64_t{1} << 40);
  app.add_option("--max-steps", program_.limits.steps, "Interpreter steps")
      ->transform(budget)
      ->capture_default_str();
  app.add_option("--max-jobs", program_.limits.jobs, "Microtasks and ticks in a row")
      ->transform(budget)
      ->capture_default_str();
  app.add_option("--max-tasks", program_.limits.tasks, "Tasks")
      ->transform(whole_number(1, 100'000'000))
      ->capture_default_str();
  app.add_option_function<std::int64_t>(
         "--max-memory",
         [this](std::int64_t mebibytes) { program_.limits.memory = mebibytes << 20; },
         "MiB (default 1024)")
      ->transform(budget);
}

void CommandLine::add_cases(CLI::App& app) {
  app.add_option("DIR", paths_, "Folders or files (default: the corpus that ships with loopcheck)");
}

void CommandLine::add_seed(CLI::App& app) {
  app.add_option("--seed", workload_.seed, "The seed (default: random)")
      ->transform(whole_number(0, UINT64_MAX));
}

void CommandLine::add_amount(CLI::App& app, const std::string& help) {
  CLI::Option* programs = app.add_option("--programs", workload_.programs, help)
                              ->transform(whole_number(1, kMostPrograms));
  add_seconds(app, "--time", workload_.duration, "How long to run (default 5)")->excludes(programs);
  add_jobs(app);
}

void CommandLine::add_patience(CLI::App& app) {
  add_seconds(app, "--timeout", workload_.timeout,
              "Processor time after which the scheduler has hung (default 2)");
}

void CommandLine::add_html(CLI::App& app) {
  app.add_option("--html", explain_.html, "Write a page that needs no network")->type_name("OUT");
}

void CommandLine::add_jobs(CLI::App& app) {
  app.add_option("--jobs", workload_.jobs, "How many at a time (default: all cores)")
      ->transform(whole_number(1, 1024));
}

void CommandLine::add_out(CLI::App& app) {
  app.add_option("--out", report_.out, "Where to save reproducers (default loopcheck-failures)")
      ->type_name("DIR");
}

void CommandLine::add_json(CLI::App& app) {
  app.add_flag("--json", report_.json, "Print one JSON document");
}

void CommandLine::add_reports(CLI::App& app) {
  app.add_option("--junit", report_.junit, "Also write a JUnit report")->type_name("FILE");
  add_json(app);
}

const Workload& CommandLine::interruptible() {
  workload_.interrupted = watch_for_interrupt();
  return workload_;
}

}  // namespace loopcheck::cli
