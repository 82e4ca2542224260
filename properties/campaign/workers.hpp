#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// Runs code that may crash or hang in forked processes, so that either is only an outcome.
namespace loopcheck {

/// Memory that is shared with the processes forked after it was made.
std::shared_ptr<void> map_shared_memory(std::size_t bytes);

struct Supervision {
  /// The processor time that one step may take. A busy machine does not use it up. A step that
  /// blocks gets five times as much on the wall clock, and at least a second.
  std::chrono::duration<double> patience{2};
  /// Ends the workers once it is set.
  const std::atomic<bool>* interrupted = nullptr;
  /// Drops what the workers write to stderr.
  bool is_quiet = false;
  /// In place of that limit on the wall clock.
  std::optional<std::chrono::duration<double>> longest_wait = {};

  bool is_interrupted() const { return interrupted != nullptr && *interrupted; }
};

struct Breakdown {
  bool is_hang = false;
  /// As waitpid gives it, for a crash.
  int status = 0;

  /// For example "the scheduler was killed by signal 11 (Segmentation fault)".
  std::string describe(std::string_view subject) const;
  bool operator==(const Breakdown&) const = default;
};

/// Has to be made while the process has a single thread.
class Workers {
 private:
  struct Board;

 public:
  /// A worker's end.
  class Link {
   public:
    /// Starts a step. The note is what the supervisor learns if the step breaks down.
    void begin_step(std::string_view note);
    /// Gives the step its whole patience again.
    void keep_going();
    void send(std::string_view message) const;

   private:
    friend class Workers;
    Link(Board& board, int pipe) : board_(board), pipe_(pipe) {}

    Board& board_;
    int pipe_;
  };

  struct News {
    /// A message, or the note of the step that broke down.
    std::string text;
    std::optional<Breakdown> breakdown = {};
  };

  Workers(std::size_t count, const Supervision& supervision,
          const std::function<void(Link&)>& work);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Waits for news. Nothing once all have ended, or after an interrupt.
  std::optional<News> next();

 private:
  struct Worker;

  std::optional<News> hear_from(Worker& worker);
  std::optional<News> look_in_on(Worker& worker, std::chrono::duration<double> passed);

  Supervision supervision_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::deque<News> news_;
  std::chrono::steady_clock::time_point last_look_ = std::chrono::steady_clock::now();
};

}  // namespace loopcheck
