// Raw bytes: no crash, no hang, and whatever parses survives print and parse.
#include <fmt/format.h>

#include "model/case_file.hpp"
#include "model/run.hpp"
#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "properties/programs/mutate.hpp"
#include "reference/reference.hpp"

using namespace loopcheck;

namespace {

void require_round_trip(const Program& program) {
  const std::string printed = print(program);
  try {
    if (parse(printed) == program) return;
  } catch (const InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  fmt::print(stderr, "This does not parse back to the program that it was printed from:\n{}",
             printed);
  std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr Limits kLimits{.steps = 100'000, .jobs = 500, .tasks = 300, .memory = 8 << 20};
  try {
    const Program program = parse(as_text(data, size));
    require_round_trip(program);
    const Executable executable = compile(program, size % 8 == 0 ? Entry::Module : Entry::Script);
    const Profile profile =
        read_directives(as_text(data, size))
            .profile.value_or(profile_decided_by_names(executable).value_or(Profile::Browser));
    require_profile(executable, profile);
    run_program(executable, profile, reference::make_pinned_scheduler,
                {.limits = kLimits, .detailed = size % 2 == 0});
  } catch (const InputError&) {
    return kKeepInput;
  }
  return kKeepInput;
}
