#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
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

/// A process in a group of its own, which ends with this object. The folder is its home, and takes
/// its temporary files and its output. Update checks and telemetry are turned off.
class Child {
 public:
  Child(const Command& command, const ScratchFolder& folder);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// The status as waitpid gives it, once the process has ended.
  std::optional<int> status();
  /// Of stdout and stderr together.
  std::uintmax_t bytes_printed() const;
  /// The next part of stdout; empty if there is no more for now.
  std::string read_output();
  /// The end of stderr.
  std::string errors() const;

 private:
  struct Handles;

  const ScratchFolder& folder_;
  std::unique_ptr<Handles> handles_;
};

/// Thrown through whatever is waiting for an engine when the user interrupts the run.
struct Interrupted {};

/// What a process's output says of it.
enum class Pace : std::uint8_t { Same, Advanced, Runaway };

struct Watch {
  /// How long the process may take to end, or to advance for the first time.
  std::chrono::milliseconds patience;
  const std::atomic<bool>* interrupted = nullptr;
  /// Sees stdout as it comes.
  std::function<Pace(std::string_view)> on_output = {};
  /// How long it may take after each advance.
  std::chrono::milliseconds later_patience = patience;
  std::uintmax_t most_bytes = std::uintmax_t{16} << 20;
};

struct Finished {
  /// Nothing if the process had to be stopped.
  std::optional<int> status;
  /// It was stopped for what it printed, and not for the time that it took.
  bool ran_away = false;
  std::string errors = {};
};

Finished run_to_end(const Command& command, const ScratchFolder& folder, const Watch& watch);

/// Words are separated by spaces, and may be in double quotes. No shell is involved.
Command split_words(const std::string& text);
/// The command with each occurrence of the placeholder in its arguments replaced.
Command fill_in(Command command, std::string_view placeholder, const std::string& value);

/// A name with a slash is taken as a path, and any other is looked up on PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace loopcheck::engines
