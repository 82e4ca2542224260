#include <loopcheck/detail/engine.hpp>
#include <stdexcept>

namespace loopcheck::detail {

void Engine::throw_loop_is_gone() {
  throw std::logic_error("the promise's loop has been destroyed");
}

bool Engine::drop_all() {
  bool dropped = !std::exchange(rejections, {}).empty();
  while (!waiting_.empty())
    waiting_.front().take_reactions([this](Reaction* reaction) { doomed_.push(reaction); });
  freeing_doomed_ = true;
  dropped |= doomed_.drop_all(pool);
  freeing_doomed_ = false;
  return microtasks.drop_all(pool) || dropped;
}

void Engine::abandon() {
  tracker = nullptr;
  on_settled = nullptr;
  while (drop_all()) {
  }
  if (--owners_ == 0) delete this;
}

void PromiseCore::retire() noexcept {
  Engine& owner = engine;
  take_reactions([&owner](Reaction* reaction) { owner.doomed_.push(reaction); });
  free();
  if (!owner.doomed_.empty() && !std::exchange(owner.freeing_doomed_, true)) {
    owner.doomed_.drop_all(owner.pool);
    owner.freeing_doomed_ = false;
  }
  if (--owner.owners_ == 0) delete &owner;
}

}  // namespace loopcheck::detail
