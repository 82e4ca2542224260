#pragma once

#include <chrono>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "model/case_file.hpp"
#include "model/input_error.hpp"
#include "model/run.hpp"

// Reading the programs and cases that users name.
namespace loopcheck {

/// Bad usage or input. The message is complete, with its place if it has one.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ProgramOptions {
  /// "-" is standard input.
  std::string file = {};
  std::optional<Profile> profile = {};
  Limits limits = {};
  /// For a search of the permitted orders.
  std::optional<std::chrono::duration<double>> timeout = {};
  /// For a program that does not say.
  Profile usual_profile = Profile::Browser;
};

/// A file as the user named it, with its bytes.
struct SourceFile {
  std::string name;
  std::string bytes;

  /// Reads a file, or standard input for "-".
  static SourceFile read(const std::string& path, std::size_t most_bytes);

  /// `name:line:column: message`, and then that line with a mark.
  std::string annotate(Position position, std::string_view message) const;
  /// Calls `use`, and turns its InputError into a UsageError with the place in this file.
  template <class Use>
  auto checked(Use use) const {
    try {
      return use();
    } catch (const InputError& error) {
      throw UsageError(annotate(error.position, std::string("error: ") + error.what()));
    }
  }
};

/// A program that is ready to run in its profile.
class LoadedProgram {
 public:
  /// The profile is the option's, the file's `// @profile`, the one that its names decide, or else
  /// the usual one.
  explicit LoadedProgram(const ProgramOptions& options);
  LoadedProgram(SourceFile file, const ProgramOptions& options);
  LoadedProgram(const LoadedProgram&) = delete;
  LoadedProgram& operator=(const LoadedProgram&) = delete;
  ~LoadedProgram() = default;

  /// Throws UsageError if neither the user nor the program's names chose the profile.
  void require_known_profile() const;
  /// Throws UsageError if the run reached something outside the language.
  void require_supported(const Run& run) const;
  /// Says on stderr why a run did not finish, if it did not.
  void explain_ending(const Run& run) const;

  SourceFile source;
  Directives directives;
  Program program;
  Executable executable;
  Profile profile = Profile::Browser;
  bool profile_is_a_guess = false;
};

/// The .js and .mjs files in and below a folder, sorted.
std::vector<std::filesystem::path> programs_below(const std::filesystem::path& folder);
/// The files named, and the .js and .mjs files in and below the folders named.
std::vector<std::filesystem::path> cases_in(const std::vector<std::filesystem::path>& paths);

/// Throws UsageError with the reason in errno.
[[noreturn]] void fail_on(const std::string& path, std::string_view action);

/// Control characters in a user's text would act on the terminal.
std::string printable(std::string_view text);

}  // namespace loopcheck
