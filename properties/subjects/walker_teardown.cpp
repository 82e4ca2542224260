// What the manual promises about a loop that is destroyed with work pending.
#include "properties/subjects/walker.hpp"

namespace loopcheck::typed {
namespace {

template <class Action>
bool throws_logic_error(Action action) {
  try {
    action();
  } catch (const std::logic_error&) {
    return true;
  }
  return false;
}

/// Queues a task that, when it is destroyed, queues the next of so many.
void queue_farewells(Loop& loop, int count, const std::shared_ptr<const int>& kept) {
  if (count == 0) return;
  const auto queue_next = [count, kept](Loop* owner) { queue_farewells(*owner, count - 1, kept); };
  loop.queue_task([farewell = std::shared_ptr<Loop>(&loop, queue_next)] {});
}

}  // namespace

// The script runs once more, unrecorded, and nothing that it starts gets a turn.
void Walker::leave_work_pending() {
  Run recorded = std::exchange(run_, {});
  try {
    Scopes none;
    execute(program_.root, none);
  } catch (...) {  // NOLINT(bugprone-empty-catch): a throw leaves work pending too.
  }
  run_ = std::move(recorded);
  queue_farewells(loop(), 3, token_);
}

std::string_view Walker::destroy_the_loop() {
  if (steps_left_ % 4 == 0) leave_work_pending();
  const std::uint64_t callbacks = run_.callbacks;
  loop().on_post([kept = token_] {});
  const Remote remote = loop().remote();
  const Pending left = make_promise<Datum>(loop());
  loop_.reset();
  if (remote.post([kept = token_] {})) return "(a post was taken after the loop was destroyed)";
  if (!throws_logic_error([&] { left.promise.then([](const Datum& /*value*/) {}); }))
    return "(then did not throw after the loop was destroyed)";
  left.resolver.resolve(Datum{});
  if (run_.callbacks != callbacks) return "(a callback ran as the loop was destroyed)";
  if (token_.use_count() > 1) return "(a callback or a value outlived the loop)";
  return {};
}

}  // namespace loopcheck::typed
