#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <loopcheck/fuzz.hpp>

#include "properties/campaign/saving.hpp"
#include "properties/campaign/source_file.hpp"
#include "properties/kit/survey.hpp"
#include "properties/programs/mutate.hpp"
#include "properties/programs/random.hpp"

namespace loopcheck::kit {
namespace {

namespace fs = std::filesystem;

/// The input that is running, where the parent can read it once the fuzzer has died.
struct RunningInput {
  std::size_t size;
  std::array<char, std::size_t{1} << 20> text;
};

const Subject* fuzzed = nullptr;
std::shared_ptr<RunningInput> running_input;

const CheckedLoop& loop_of(const Subject& subject) {
  static const CheckedLoop loop(subject);
  return loop;
}

GeneratorOptions generator_for(const Subject& subject, unsigned seed) {
  static const std::vector<Area> areas = loop_of(subject).areas();
  Random random(seed, 2);
  return loop_of(subject).generator_for(random.percent(50) ? Area::Everything : random.pick(areas));
}

/// The files that libFuzzer has just written the input to.
std::vector<fs::path> artifacts_of(std::string_view input, std::span<char*> arguments,
                                   fs::file_time_type start) {
  fs::path prefix = "./";
  for (const std::string_view argument : arguments) {
    if (argument.starts_with("-artifact_prefix=") || argument.starts_with("-exact_artifact_path="))
      prefix = argument.substr(argument.find('=') + 1);
  }
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::absolute(prefix).parent_path())) {
    if (entry.is_regular_file() && entry.last_write_time() >= start &&
        std::ranges::count(arguments, entry.path().filename().string()) == 0 &&
        entry.file_size() == input.size() &&
        SourceFile::read(entry.path(), input.size()).bytes == input)
      found.push_back(entry);
  }
  return found;
}

void shrink_finding(std::string_view input, std::span<char*> arguments, fs::file_time_type start) {
  const CheckedLoop& loop = loop_of(*fuzzed);
  const Isolation isolation{.forks = true, .is_quiet = true};
  const std::optional<TestCase> test = parse_input(input);
  if (!test) return;
  const Result result = try_apart(loop, *test, isolation);
  if (result.verdict != Verdict::Fail) return;
  const Failure failure = shrink_failure(loop, {*test, result}, isolation);
  fmt::print(stderr, "\n{}\n", describe_failure(failure.test, failure.result));
  const std::vector<fs::path> artifacts = artifacts_of(input, arguments, start);
  const std::optional<fs::path> saved = save_failure(failure, kFailureFolder);
  if (saved) fmt::print(stderr, "Saved: {}\n", saved->string());
  for (const fs::path& artifact : artifacts)
    write_file(artifact,
               as_corpus_case(failure.test, failure.result.rule, "Shrunk from a finding."));
}

/// Returns in a child, which goes on as the fuzzer. A finding takes that process down, so the
/// shrinking is left to this one.
void supervise(std::span<char*> arguments) {
  using namespace std::chrono_literals;
  // File times are coarser than the clock.
  const fs::file_time_type start = fs::file_time_type::clock::now() - 20ms;
  running_input = std::static_pointer_cast<RunningInput>(map_shared_memory(sizeof(RunningInput)));
  const pid_t child = fork();
  if (child <= 0) return void(prctl(PR_SET_PDEATHSIG, SIGKILL));
  static const pid_t fuzzer = child;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2})
    std::signal(signal, [](int received) { kill(fuzzer, received); });
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  constexpr int kInterrupted = 72;
  const int exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  if (exit_code != 0 && exit_code != kInterrupted && running_input->size > 0)
    shrink_finding({running_input->text.data(), running_input->size}, arguments, start);
  _exit(exit_code);
}

}  // namespace

bool choose_fuzzed(const Subject& subject) {
  fuzzed = &subject;
  return true;
}

int fuzz_one(const Subject& subject, const std::uint8_t* data, std::size_t size) {
  const std::string_view input = as_text(data, size);
  const std::optional<TestCase> quick = read_input(input);
  if (!quick) return kRejectInput;
  if (running_input)
    running_input->size = input.copy(running_input->text.data(), running_input->text.size());
  const CheckedLoop& loop = loop_of(subject);
  // Many mutants never end, and the sooner they are cut off the more of them are tried.
  constexpr Limits kLimits{.steps = 300'000, .jobs = 5000, .tasks = 300, .memory = 8 << 20};
  const Start start = size % 4 == 0 ? Start::BeforeRun : Start::InACallback;
  const Verdict verdict = try_on(loop, *quick, {.start = start, .limits = kLimits}).verdict;
  if (const std::optional<TestCase> test =
          verdict == Verdict::Fail ? parse_input(input) : std::nullopt) {
    const Result result = result_of(loop, *test, try_on(loop, *test), true);
    if (result.verdict == Verdict::Fail) {
      fmt::print(stderr, "The loop breaks {}: {}.\n", name_of(result.rule), result.explanation);
      std::abort();
    }
  }
  if (running_input) running_input->size = 0;
  return verdict == Verdict::Pass ? kKeepInput : kRejectInput;
}

std::size_t fuzz_mutate(const Subject& subject, std::uint8_t* data, std::size_t size,
                        std::size_t most, unsigned seed) {
  return copy_text(mutate(as_text(data, size), seed, most, generator_for(subject, seed)), data);
}

std::size_t fuzz_cross_over(const Subject& subject, const std::uint8_t* first,
                            std::size_t first_size, const std::uint8_t* second,
                            std::size_t second_size, std::uint8_t* out, std::size_t most,
                            unsigned seed) {
  return copy_text(cross_over(as_text(first, first_size), as_text(second, second_size), seed, most,
                              generator_for(subject, seed)),
                   out);
}

}  // namespace loopcheck::kit

// Weak, so that a target with an initializer of its own still links.
extern "C" [[gnu::weak]] int LLVMFuzzerInitialize(int* argc, char*** argv) {
  // libFuzzer would wait 20 minutes for a hang. A later flag overrides this one.
  static std::string timeout = "-timeout=10";
  static std::vector<char*> arguments(*argv, *argv + *argc + 1);
  loopcheck::kit::supervise({*argv, static_cast<std::size_t>(*argc)});
  arguments.insert(arguments.begin() + 1, timeout.data());
  *argv = arguments.data();
  ++*argc;
  return 0;
}
