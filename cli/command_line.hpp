#pragma once

#include <CLI/CLI.hpp>
#include <cmath>

#include "cli/commands.hpp"

namespace loopcheck::cli {

inline constexpr std::uint64_t kMostPrograms = std::uint64_t{1} << 53;

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most);

/// What `loopcheck` and the command for an adapter have in common.
class CommandLine {
 public:
  /// Returns the exit code.
  int run(int argc, char** argv);

 protected:
  CommandLine(const std::string& name, const std::string& description);

  CLI::App& command(const std::string& name, const std::string& description,
                    const std::string& example, std::function<int()> action);
  void add_rules();
  static void add_profile(CLI::App& app, std::optional<Profile>& profile, const std::string& help);
  void add_file(CLI::App& app);
  /// The file, and the budgets of its run.
  void add_program(CLI::App& app);
  void add_cases(CLI::App& app);
  void add_seed(CLI::App& app);
  void add_amount(CLI::App& app, const std::string& help);
  void add_patience(CLI::App& app);
  void add_jobs(CLI::App& app);
  void add_out(CLI::App& app);
  void add_html(CLI::App& app);
  void add_json(CLI::App& app);
  void add_reports(CLI::App& app);
  template <class Duration>
  static CLI::Option* add_seconds(CLI::App& app, const std::string& name, Duration& duration,
                                  const std::string& help) {
    return app
        .add_option_function<double>(
            name,
            [name, &duration](double seconds) {
              if (std::isnan(seconds) || seconds <= 0 || seconds >= 1e9)
                throw CLI::ValidationError(name, "give a number of seconds above 0");
              duration = std::chrono::duration<double>(seconds);
            },
            help)
        ->type_name("SECONDS");
  }

  /// The workload, which a signal now interrupts.
  const Workload& interruptible();

  CLI::App app_;
  Workload workload_;
  ProgramOptions program_;
  ReportOptions report_;
  ExplainOptions explain_;
  std::vector<std::filesystem::path> paths_;

 private:
  int parse_and_run(int argc, char** argv);

  std::map<const CLI::App*, std::function<int()>> actions_;
};

}  // namespace loopcheck::cli
