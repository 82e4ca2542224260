#include <loopcheck/detail/context.hpp>
#include <stdexcept>

namespace loopcheck::detail {

void Context::throw_loop_is_gone() {
  throw std::logic_error("the promise's loop has been destroyed");
}

Loop& Context::loop_with_timers() const {
  require_loop();
  if (loop == nullptr) throw std::logic_error("the promise does not belong to a Loop");
  return *loop;
}

bool Context::drop_all() {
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

void Context::abandon() {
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

void Context::let_go(std::int64_t share) noexcept {
  if (shares_.fetch_sub(share, std::memory_order_acq_rel) == share) delete this;
}

void PromiseCore::drop_last_resolver() noexcept {
  if (context.is_on_this_thread()) return forget_resolvers();
  // The message does its work as it is destroyed: on the loop's thread, or here if the loop is
  // gone.
  const auto forget = [](PromiseCore* promise) { promise->forget_resolvers(); };
  context.post([kept = std::unique_ptr<PromiseCore, decltype(forget)>(this, forget)] {});
}

void PromiseCore::forget_resolvers() noexcept {
  if (!context.is_on_this_thread() || context.tracker == nullptr) return context.let_go(1);
  has_resolvers_ = false;
  unlink();
  if (last_reaction_ != nullptr) context.waiting_.push_back(*this);
  release(*this);
}

void PromiseCore::announce() {
  if (context.on_settled) context.on_settled(*this);
  if (rejected() && !handled_ && context.tracker != nullptr) context.rejections.emplace_back(this);
}

void PromiseCore::free_with_reactions() noexcept {
  Context& owner = context;
  take_reactions([&owner](Reaction* reaction) { owner.doomed_.push(reaction); });
  free();
  if (!std::exchange(owner.freeing_doomed_, true)) {
    owner.doomed_.drop_all(owner.pool);
    owner.freeing_doomed_ = false;
  }
}

}  // namespace loopcheck::detail
