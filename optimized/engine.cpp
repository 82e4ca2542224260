#include <loopcheck/detail/engine.hpp>
#include <stdexcept>

namespace loopcheck::detail {

void Engine::throw_loop_is_gone() {
  throw std::logic_error("the promise's loop has been destroyed");
}

Loop& Engine::loop_with_timers() const {
  require_loop();
  if (loop == nullptr) throw std::logic_error("the promise does not belong to a Loop");
  return *loop;
}

bool Engine::drop_all() {
  bool dropped = !std::exchange(rejections, {}).empty();
  const auto doom = [this](Reaction* reaction) { doomed_.push(reaction); };
  while (!waiting_.empty()) waiting_.front().take_reactions(doom);
  for (Link* link = resolvable_.next; link != &resolvable_; link = link->next)
    static_cast<PromiseCore*>(link)->take_reactions(doom);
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
  // No thread is left to give up a resolver's reference, so each is traded for a share.
  while (!resolvable_.empty()) {
    PromiseCore& promise = resolvable_.front();
    promise.unlink();
    ++shares_;
    PromiseCore::release(promise);
  }
  drop_owner();
}

void Engine::let_go(std::int64_t share) noexcept {
  if (shares_.fetch_sub(share, std::memory_order_acq_rel) == share) delete this;
}

void PromiseCore::drop_last_resolver() noexcept {
  if (engine.is_on_this_thread()) return forget_resolvers();
  // The message does its work as it is destroyed: on the loop's thread, or here if the loop is
  // gone.
  const auto forget = [](PromiseCore* promise) { promise->forget_resolvers(); };
  engine.post([kept = std::unique_ptr<PromiseCore, decltype(forget)>(this, forget)] {});
}

void PromiseCore::forget_resolvers() noexcept {
  if (!engine.is_on_this_thread() || engine.tracker == nullptr) return engine.let_go(1);
  has_resolvers_ = false;
  unlink();
  if (last_reaction_ != nullptr) engine.waiting_.push_back(*this);
  release(*this);
}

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
