#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace loopcheck::engines {

using Command = std::vector<std::string>;

/// A private folder that is removed with everything in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

/// A process in a group of its own, which ends with this object. Its temporary files and its
/// output go to the folder.
class Child {
 public:
  /// With `private_home`, so do the files that it would keep in the user's home.
  Child(const Command& command, const ScratchFolder& folder, bool private_home = false);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// The status as waitpid gives it, once the process has ended.
  std::optional<int> status();
  std::uintmax_t output_size() const;
  std::string output() const;
  /// The last few lines of stderr.
  std::string errors() const;

 private:
  struct Handles;

  const ScratchFolder& folder_;
  std::unique_ptr<Handles> handles_;
};

/// Thrown through whatever is waiting for an engine when the user interrupts the run.
struct Interrupted {};

struct Finished {
  /// Nothing if the process had to be stopped.
  std::optional<int> status;
  std::string output;
  std::string errors;
};

/// Runs a command, and stops it after `patience`, or sooner if it prints without end.
Finished run_to_end(const Command& command, const ScratchFolder& folder,
                    std::chrono::milliseconds patience, const std::atomic<bool>* interrupted);

/// Words are separated by spaces, and may be in double quotes. No shell is involved.
Command split_words(const std::string& text);
/// The command with each occurrence of the placeholder in its arguments replaced.
Command fill_in(Command command, std::string_view placeholder, const std::string& value);

/// A name with a slash is taken as a path, and any other is looked up on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace loopcheck::engines
