// The `loopcheck` command. Each subcommand is in a file of its own, which knows nothing of CLI11.
#include <fmt/format.h>

#include <sstream>

#include "cli/command_line.hpp"
#include "engines/known_engines.hpp"

namespace loopcheck::cli {
namespace {

class Commands : public CommandLine {
 public:
  Commands() : CommandLine("loopcheck", "Verifies event-loop schedulers.") {
    add_generating_commands();
    add_program_commands();
    add_conform();
  }

 private:
  void add_generating_commands() {
    CLI::App& verifying =
        command("verify", "Check the optimized scheduler against the reference and the rules",
                "--profile node --programs 100000",
                [this] { return verify(interruptible(), fault_, report_); });
    add_workload(verifying);
    add_fault(verifying);
    add_patience(verifying);

    CLI::App& generating =
        command("gen", "Write the programs that verify runs for a seed",
                "--seed 7 --count 20 --out programs", [this] { return gen(workload_, folder_); });
    add_generator(generating);
    generating.add_option("--count", workload_.programs, "How many (default 1)")
        ->transform(whole_number(1, kMostPrograms));
    generating.add_option("--out", folder_, "The folder to write to (default: standard output)")
        ->type_name("DIR");

    CLI::App& injecting = command(
        "faults", "Inject each known fault, and show that verify catches it", "--seed 3", [this] {
          workload_.programs = workload_.programs.value_or(20'000);
          return faults(interruptible(), report_.json);
        });
    injecting.preparse_callback([this](std::size_t) { workload_.seed = 1; });
    injecting.add_option("--seed", workload_.seed, "The seed (default 1)")
        ->transform(whole_number(0, UINT64_MAX));
    injecting
        .add_option("--programs", workload_.programs, "How many to try per fault (default 20000)")
        ->transform(whole_number(1, kMostPrograms));
    add_jobs(injecting);
    add_json(injecting);

    CLI::App& replaying =
        command("corpus", "Check stored cases on both schedulers", "loopcheck-failures",
                [this] { return corpus(paths_, fault_, report_); });
    add_cases(replaying);
    add_fault(replaying);
    add_reports(replaying);

    add_rules();
  }

  void add_program_commands() {
    CLI::App& running =
        command("run", "Print what a program logs, in the pinned order", "puzzle.js --profile node",
                [this] { return cli::run(program_, scheduler_ == "optimized"); });
    add_program(running);
    running.add_option("--scheduler", scheduler_, "Which one (default reference)")
        ->check(CLI::IsMember({"reference", "optimized"}));

    CLI::App& listing =
        command("orders", "List every output that the rules permit", "race.js --profile node",
                [this] { return orders(program_, leniency_, report_.json); });
    add_program(listing);
    add_leniency(listing);
    add_synchronous(listing);
    add_search_time(listing);
    add_json(listing);

    CLI::App& checking = command("check", "Is a log an output that the rules permit?",
                                 "race.js output.txt --profile node",
                                 [this] { return check(program_, log_file_, leniency_); });
    add_program(checking);
    checking.add_option("LOG", log_file_, "What an engine printed; - is standard input")
        ->required();
    add_leniency(checking);
    add_synchronous(checking);
    add_search_time(checking);

    CLI::App& explaining =
        command("explain", "Show a run step by step, with the rule behind each step",
                "puzzle.js --html puzzle.html", [this] {
                  explain_.fault = fault_;
                  explain_.leniency = leniency_;
                  return explain(program_, explain_);
                });
    add_program(explaining);
    add_html(explaining);
    CLI::Option* comparing =
        explaining.add_flag("--compare", explain_.compare,
                            "Show where the optimized scheduler parts from the reference");
    explaining
        .add_option("--log", explain_.log_file,
                    "Show where this output parts from every permitted one")
        ->type_name("FILE")
        ->excludes(comparing)
        ->excludes(add_fault(explaining));
    add_leniency(explaining);
    add_synchronous(explaining);
    add_search_time(explaining);

    CLI::App& shrinking = command(
        "shrink", "Shrink a failing program, and save it as a corpus case",
        "crash.js --command 'my-runtime {}'", [this] {
          engine_.strict = leniency_.strict;
          engine_.waived = leniency_.waivers.rules;
          return engine_.engine.empty()
                     ? shrink(program_, fault_, shrink_command_, interruptible(), report_.out)
                     : shrink_on_engine(program_, engine_, interruptible(), report_.out);
        });
    add_program(shrinking);
    CLI::Option* injected = add_fault(shrinking);
    CLI::Option* engine = add_engine(shrinking, true)->excludes(injected);
    add_leniency(shrinking);
    shrinking
        .add_option("--command", shrink_command_,
                    "Keep this command failing or hanging; {} stands for the file")
        ->excludes(injected)
        ->excludes(engine);
    add_seconds(shrinking, "--timeout", workload_.timeout,
                "When a try has hung (default: from how long the first ones take)");
    add_out(shrinking);
  }

  void add_conform() {
    CLI::App& app = command("conform", "Judge a real runtime, browser or library; Node by default",
                            "--engine node --preload fake-timers.cjs --programs 1000", [this] {
                              engine_.strict = leniency_.strict;
                              engine_.waived = leniency_.waivers.rules;
                              if (engine_.engine.empty()) engine_.engine = "node";
                              const CLI::App& given = *app_.get_subcommands().front();
                              engine_.has_seed = given.count("--seed") > 0;
                              engine_.has_amount =
                                  given.count("--programs") + given.count("--time") > 0;
                              engine_.has_shard = given.count("--shard") > 0;
                              engine_.has_jobs = given.count("--jobs") > 0;
                              return conform(engine_, interruptible(), report_);
                            });
    app.add_option("FILE", engine_.files,
                   "Programs, or folders of them, to run in place of generated ones");
    add_engine(app, false);
    CLI::Option* baseline =
        app.add_option("--baseline", engine_.baseline,
                       "An earlier --json report: run its programs, and accept its failures")
            ->type_name("FILE");
    app.add_flag("--update-baseline", engine_.updates_baseline,
                 "Replace the baseline with this run's report")
        ->needs(baseline);
    add_seconds(app, "--timeout", workload_.timeout,
                "For the engine to start, and a program to end (default: from its start-up)");
    add_leniency(app);
    add_workload(app);
    app.add_flag("--markdown", report_.markdown,
                 "Print each finding as a bug report that stands alone")
        ->excludes("--json");
    app.get_option("--jobs")->description(
        "Engine processes at a time (default: three for each core, or a browser for every two)");
  }

  CLI::Option* add_engine(CLI::App& app, bool is_needed) {
    CLI::Option* engine = app.add_option(
        "--engine", engine_.engine,
        fmt::format("{}, or a command with {{}} for the file", engines::kEngineNames));
    const auto add = [&](const std::string& name, auto& value, const std::string& help,
                         const std::string& type) {
      CLI::Option* option = app.add_option(name, value, help)->type_name(type);
      return is_needed ? option->needs(engine) : option;
    };
    add("--binary", engine_.binary, "The engine's executable (default: from PATH)", "PATH");
    add("--flag", engine_.flags, "An argument for the engine, as in --flag=--jitless", "WORD")
        ->allow_extra_args(false);
    add("--preload", engine_.preload, "A script or ES module to run before the programs", "FILE");
    add("--transform", engine_.transform, "A command that prints the program at {} lowered",
        "COMMAND");
    app.add_option("--temp-dir", "For an engine that cannot see the temporary folder")
        ->check(CLI::ExistingDirectory)
        ->each([](const std::string& folder) { setenv("TMPDIR", folder.c_str(), 1); });
    return engine;
  }

  void add_generator(CLI::App& app) {
    add_profile(app, workload_.generator.profile, "Only this host's programs");
    add_seed(app);
    std::vector<std::string> features;
    for (const FeatureInfo& info : feature_catalogue()) features.emplace_back(info.name);
    app.add_option_function<std::vector<std::string>>(
           "--without",
           [this](const std::vector<std::string>& names) {
             for (const std::string& name : names) {
               if (const std::optional<Feature> feature = feature_named(name)) {
                 workload_.generator.features.set(*feature, false);
                 engine_.without.set(*feature);
               }
             }
           },
           "Features to leave out, such as ports,io")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(features).description("FEATURES"));
  }

  void add_workload(CLI::App& app) {
    add_generator(app);
    add_amount(app, "How many, over all shards");
    app.add_option("--shard", "Run only part I of N; I counts from 0 or from 1")
        ->type_name("I/N")
        ->each([this](const std::string& text) { workload_.shard = parse_shard(text); });
    add_out(app);
    add_reports(app);
  }

  // N/N is the same part as 0/N, so either way of counting covers a run exactly once.
  static Shard parse_shard(const std::string& text) {
    std::istringstream words(text);
    std::int64_t index = -1;
    std::int32_t count = 0;
    char slash = 0;
    if (!(words >> index >> slash >> count) || slash != '/' || !words.eof() || count < 1 ||
        index < 0 || index > count) {
      throw CLI::ValidationError("write it as I/N, such as 2/4");
    }
    return {static_cast<std::uint64_t>(index % count), static_cast<std::uint64_t>(count)};
  }

  void add_search_time(CLI::App& app) {
    add_seconds(app, "--timeout", program_.timeout, "The longest to search (default 10)");
  }
  CLI::Option* add_fault(CLI::App& app) {
    return app
        .add_option("--inject", fault_, "Use a faulty scheduler in place of the optimized one")
        ->type_name("FAULT");
  }
  void add_leniency(CLI::App& app) {
    CLI::Option* strict =
        app.add_flag("--strict", leniency_.strict,
                     "Drop the browsers' waivers, and fail any difference from Node");
    app.add_option("--waive",
                   "Rules that the engine or library does not promise, such as drain,job-fifo")
        ->type_name("RULE")
        ->delimiter(',')
        ->take_all()
        ->excludes(strict)
        ->each([this](const std::string& name) {
          const std::optional<Rule> rule = rule_named(name);
          if (!rule)
            throw CLI::ValidationError("`" + name + "` is no rule; `loopcheck rules` lists them");
          leniency_.waivers.rules.set(index_of(*rule));
        });
  }
  void add_synchronous(CLI::App& app) {
    app.add_flag_callback(
           "--synchronous",
           [this] {
             for (const Source source :
                  {Source::Timer, Source::Immediate, Source::Frame, Source::Idle})
               leniency_.waivers.make_synchronous(source);
           },
           "As under a synchronous fake clock, with no microtasks between timers")
        ->excludes("--strict");
  }

  EngineOptions engine_;
  std::string shrink_command_;
  std::filesystem::path folder_;
  std::string fault_;
  std::string scheduler_;
  std::string log_file_;
  Leniency leniency_;
};

}  // namespace
}  // namespace loopcheck::cli

int main(int argc, char** argv) { return loopcheck::cli::Commands().run(argc, argv); }
