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
  if (--owners_ == 0) destroy();
}

void Engine::destroy() noexcept { delete this; }

void PromiseCore::announce() {
  if (engine.on_settled) engine.on_settled(*this);
  if (rejected() && !handled_ && engine.tracker != nullptr) engine.rejections.emplace_back(this);
}

void PromiseCore::free_with_reactions() noexcept {
  Engine& owner = engine;
  take_reactions([&owner](Reaction* reaction) { owner.doomed_.push(reaction); });
  free();
  if (!std::exchange(owner.freeing_doomed_, true)) {
    owner.doomed_.drop_all(owner.pool);
    owner.freeing_doomed_ = false;
  }
}

}  // namespace loopcheck::detail
