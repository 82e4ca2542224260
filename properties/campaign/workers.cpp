#include "properties/campaign/workers.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <ctime>
#include <system_error>
#include <utility>

namespace loopcheck {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds kTimeBetweenLooks(10);

[[noreturn]] void fail_to(const char* action) {
  throw std::system_error(errno, std::generic_category(), std::string("cannot ") + action);
}

/// Calls read or write until all is done. Returns false if the other end has gone.
template <class Transfer, class Byte>
bool transfer_all(Transfer transfer, int pipe, Byte* bytes, std::size_t size) {
  while (size > 0) {
    const ssize_t done = transfer(pipe, bytes, size);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    bytes += done;
    size -= static_cast<std::size_t>(done);
  }
  return true;
}

Seconds processor_time_of(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

std::shared_ptr<void> map_shared_memory(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) fail_to("map memory");
  return {memory, [bytes](void* start) { munmap(start, bytes); }};
}

std::string Breakdown::describe(std::string_view subject) const {
  if (is_hang) return fmt::format("{} did not end", subject);
  if (!WIFSIGNALED(status))
    return fmt::format("{} ended with exit code {}", subject, WEXITSTATUS(status));
  return fmt::format("{} was killed by signal {} ({})", subject, WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
}

struct Workers::Board {
  std::atomic<std::uint64_t> steps;
  std::size_t note_size;
  /// Room for the largest program. Only the pages that are written take memory.
  std::array<char, std::size_t{32} << 20> note;
};

struct Workers::Worker {
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Returns the status.
  int stop() {
    if (process > 0) kill(process, SIGKILL);
    return reap();
  }
  int reap() {
    int status = 0;
    while (process > 0 && waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    process = 0;
    if (pipe >= 0) close(std::exchange(pipe, -1));
    return status;
  }
  std::string note() const { return {board->note.data(), board->note_size}; }

  std::shared_ptr<Board> board = std::static_pointer_cast<Board>(map_shared_memory(sizeof(Board)));
  pid_t process = 0;
  int pipe = -1;
  // As of the first look at the current step.
  std::uint64_t steps = 0;
  Seconds processor_time{};
  Seconds waited{};
};

void Workers::Link::begin_step(std::string_view note) {
  board_.note_size = note.copy(board_.note.data(), board_.note.size());
  keep_going();
}

void Workers::Link::keep_going() { board_.steps.fetch_add(1, std::memory_order_relaxed); }

void Workers::Link::send(std::string_view message) const {
  const std::size_t size = message.size();
  std::string packet(reinterpret_cast<const char*>(&size), sizeof size);
  packet += message;
  transfer_all(write, pipe_, packet.data(), packet.size());
}

Workers::Workers(std::size_t count, const Supervision& supervision,
                 const std::function<void(Link&)>& work)
    : supervision_(supervision) {
  // A worker would write out its copy of anything that is still buffered.
  std::fflush(nullptr);
  while (workers_.size() < count) {
    Worker& worker = *workers_.emplace_back(std::make_unique<Worker>());
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to("make a pipe");
    worker.pipe = ends[0];
    worker.process = fork();
    if (worker.process == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      const rlimit no_core_file{};
      setrlimit(RLIMIT_CORE, &no_core_file);
      if (supervision.is_quiet) dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
      Link link(*worker.board, ends[1]);
      // An exception must not unwind into the worker's copy of its caller.
      [&]() noexcept { work(link); }();
      // Coverage and the leak check are done on exit, which is slow, and noisy if it finds a leak.
      supervision.is_quiet ? _exit(0) : std::exit(0);
    }
    close(ends[1]);
    if (worker.process < 0) fail_to("start a process");
  }
}

Workers::~Workers() = default;

std::optional<Workers::News> Workers::hear_from(Worker& worker) {
  std::size_t size = 0;
  if (transfer_all(read, worker.pipe, reinterpret_cast<char*>(&size), sizeof size)) {
    std::string message(size, '\0');
    if (transfer_all(read, worker.pipe, message.data(), size)) return News{std::move(message)};
  }
  const int status = worker.reap();
  if (status == 0) return std::nullopt;
  return News{worker.note(), Breakdown{.status = status}};
}

std::optional<Workers::News> Workers::look_in_on(Worker& worker, Seconds passed) {
  const Seconds processor_time = processor_time_of(worker.process);
  if (const std::uint64_t steps = worker.board->steps; steps != worker.steps) {
    worker.steps = steps;
    worker.processor_time = processor_time;
    worker.waited = {};
    return std::nullopt;
  }
  worker.waited += passed;
  if (processor_time - worker.processor_time < supervision_.patience &&
      worker.waited <
          supervision_.longest_wait.value_or(std::max(5 * supervision_.patience, Seconds(1))))
    return std::nullopt;
  worker.stop();
  return News{worker.note(), Breakdown{.is_hang = true}};
}

std::optional<Workers::News> Workers::next() {
  while (news_.empty()) {
    std::erase_if(workers_, [](const auto& worker) { return worker->process == 0; });
    if (workers_.empty() || supervision_.is_interrupted()) return std::nullopt;
    std::vector<pollfd> pipes(workers_.size());
    std::ranges::transform(workers_, pipes.begin(),
                           [](const auto& worker) { return pollfd{worker->pipe, POLLIN, 0}; });
    poll(pipes.data(), pipes.size(), kTimeBetweenLooks.count());
    // Ctrl-C reaches the workers too, and one that it ends has not crashed.
    if (supervision_.is_interrupted()) return std::nullopt;

    // Time for which this process was stopped as well does not count.
    const auto now = std::chrono::steady_clock::now();
    const bool is_time_to_look = now - last_look_ >= kTimeBetweenLooks;
    const Seconds passed = std::min<Seconds>(now - last_look_, 5 * kTimeBetweenLooks);
    if (is_time_to_look) last_look_ = now;
    for (std::size_t index = 0; index < pipes.size(); ++index) {
      std::optional<News> news;
      if (pipes[index].revents != 0) {
        news = hear_from(*workers_[index]);
      } else if (is_time_to_look) {
        news = look_in_on(*workers_[index], passed);
      }
      if (news) news_.push_back(std::move(*news));
    }
  }
  News oldest = std::move(news_.front());
  news_.pop_front();
  return oldest;
}

}  // namespace loopcheck
