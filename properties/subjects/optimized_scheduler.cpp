// Only translation belongs here: every decision about order is the loops'.
#include "properties/subjects/optimized_scheduler.hpp"

#include <loopcheck/browser_loop.hpp>
#include <loopcheck/detail/promise_state.hpp>
#include <loopcheck/node_loop.hpp>

namespace loopcheck {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

template <class LoopType>
class Bridge : public Scheduler, public PromiseScheduler, public TaskScheduler {
 public:
  template <class... Arguments>
  explicit Bridge(Host& host, Arguments... arguments) : host_(host), loop_(arguments...) {
    promises_.reserve(kTypicalCount);
    claims_.reserve(kTypicalCount);
    loop_.context().on_settled = [this](detail::PromiseCore& promise) {
      host_.promise_settled(promise.tag, outcome_of(static_cast<State&>(promise)));
    };
  }

  Micros now() const override { return loop_.now().count(); }
  void spend(Micros duration) override { loop_.advance(microseconds(duration)); }
  void queue_microtask(WorkId work) override { loop_.queue_microtask(runner(work)); }

  ResolverId create_promise(PromiseId id) override {
    return keep(Claim(keep(id, State::make(loop_.context()))));
  }
  void resolve(ResolverId resolver, Value resolution) override {
    claims_[resolver].use([&](State& promise) { complete(promise, {resolution}); });
  }
  void reject(ResolverId resolver, Value reason) override {
    claims_[resolver].use([&](State& promise) { promise.reject(reason); });
  }

  void then(PromiseId promise, WorkId reaction, std::optional<PromiseId> derived) override {
    State& source = *promises_[promise];
    if (!derived) {
      return source.subscribe(
          [this, reaction](State& settled) { host_.run_reaction(reaction, outcome_of(settled)); });
    }
    keep(*derived, source.derive<Value>([this, reaction](State& settled, State& target) {
      complete(target, host_.run_reaction(reaction, outcome_of(settled)));
    }));
  }

 protected:
  auto runner(WorkId work) {
    return [&host = host_, work] { host.run(work); };
  }
  Handle& handle_of(WorkId work) {
    if (work >= handles_.size()) handles_.resize(work + kTypicalCount);
    return handles_[work];
  }
  void forward_rejections() {
    loop_.on_unhandled_rejection(
        [this](const Rejection& rejection) { host_.report_unhandled_rejection(rejection.tag); });
    loop_.on_rejection_handled(
        [this](const Rejection& rejection) { host_.report_handled_rejection(rejection.tag); });
  }

  Host& host_;
  LoopType loop_;

 private:
  using State = detail::PromiseState<Value, Value>;
  using Claim = detail::Claim<State>;
  static constexpr std::size_t kTypicalCount = 128;

  /// What the typed API tells from a result's type, only the interpreter can tell of a Value.
  struct ValueResolution {
    bool is(const State& /*promise*/) const { return bridge.host_.promise_in(value) == promise; }
    Value self_resolution_error() const { return bridge.host_.self_resolution_error(promise); }
    std::optional<Value> read_then() {
      examined = bridge.host_.examine(promise, value);
      return examined.outcome.threw ? std::optional(examined.outcome.value) : std::nullopt;
    }
    std::optional<Value> plain_value() const {
      return examined.thenable_job ? std::nullopt : std::optional(value);
    }
    auto thenable_job() const {
      return [&owner = bridge, job = examined.thenable_job.value_or(kNoWork)](const Claim& claim) {
        const Completion called = owner.host_.run_thenable_job(job, owner.keep(claim));
        return called.threw ? std::optional(called.value) : std::nullopt;
      };
    }

    Bridge& bridge;
    PromiseId promise;
    Value value;
    Resolution examined = {};
  };

  static Completion outcome_of(State& promise) {
    return {promise.rejected() ? promise.error() : promise.held().get(false), promise.rejected()};
  }

  const detail::Ref<State>& keep(PromiseId id, detail::Ref<State> promise) {
    promise->tag = id;
    return promises_.emplace_back(std::move(promise));
  }
  ResolverId keep(Claim claim) {
    claims_.push_back(std::move(claim));
    return static_cast<ResolverId>(claims_.size() - 1);
  }

  void complete(State& promise, Completion result) {
    result.threw ? promise.reject(result.value)
                 : promise.resolve(ValueResolution{*this, promise.tag, result.value});
  }

  std::vector<detail::Ref<State>> promises_;
  std::vector<Claim> claims_;
  std::vector<Handle> handles_;
};

class CoreBridge final : public Bridge<Loop> {
 public:
  explicit CoreBridge(Host& host) : Bridge(host, Clock::Virtual) {}

  void run(WorkId script, Entry /*entry*/) override {
    host_.run(script);
    loop_.run();
  }
  void after_callback(std::optional<WorkId> error_report) override {
    if (error_report) host_.run(*error_report);
  }
  void set_timer(WorkId work, double delay, bool repeats) override {
    const milliseconds wait(static_cast<Millis>(delay));
    handle_of(work) =
        repeats ? loop_.set_interval(wait, runner(work)) : loop_.set_timeout(wait, runner(work));
  }
  void queue_task(WorkId work, Source /*source*/) override {
    handle_of(work) = loop_.queue_task(runner(work));
  }
  void cancel(WorkId work, Source /*source*/) override { loop_.cancel(handle_of(work)); }
};

class BrowserBridge final : public Bridge<BrowserLoop>, public WebScheduler {
 public:
  explicit BrowserBridge(Host& host) : Bridge(host, Clock::Virtual) { forward_rejections(); }

  void run(WorkId script, Entry /*entry*/) override {
    loop_.run_script(runner(script));
    loop_.run();
  }
  void after_callback(std::optional<WorkId> error_report) override {
    error_report ? loop_.after_throw(runner(*error_report)) : loop_.after_callback();
  }
  void set_timer(WorkId work, double delay, bool repeats) override {
    handle_of(work) = loop_.set_timer(delay, repeats, runner(work));
  }
  void queue_task(WorkId work, Source /*source*/) override { loop_.queue_task(runner(work)); }
  void cancel(WorkId work, Source source) override {
    source == Source::Posted ? loop_.cancel_posted_task(handle_of(work))
                             : void(loop_.cancel(handle_of(work)));
  }
  void run_after(WorkId work, Millis delay) override {
    handle_of(work) = loop_.set_timeout(milliseconds(delay), runner(work));
  }
  void post_task(WorkId work, Priority priority) override {
    if (handle_of(work) != Handle()) return loop_.set_priority(handle_of(work), priority);
    handle_of(work) = loop_.post_task(priority, runner(work));
  }
  void post_to_port(PortId port, WorkId message) override {
    loop_.post_to_port(port, runner(message));
  }
  void start_port(PortId port) override { loop_.start_port(port); }
  void close_port(PortId /*port*/) override {}
  void expect_input(WorkId work, Millis at) override {
    loop_.set_timeout(milliseconds(at), runner(work));
  }
  void request_frame(WorkId work) override {
    handle_of(work) = loop_.request_frame(
        [this, work](microseconds time) { host_.run_frame_callback(work, time.count()); });
  }
  void request_idle(WorkId work, Millis timeout) override {
    handle_of(work) = loop_.request_idle(milliseconds(timeout), [this, work](bool timed_out) {
      host_.run_idle_callback(work, timed_out);
    });
  }
  void observer_got_record(ObserverId observer) override {
    loop_.record_mutation(observer, [this] {
      return [this, job = host_.new_mutation_job()](const std::vector<ObserverId>& observers) {
        host_.run_mutation_job(job, observers);
      };
    });
  }
};

class NodeBridge final : public Bridge<NodeLoop>, public NodeTaskScheduler {
 public:
  explicit NodeBridge(Host& host) : Bridge(host) {
    forward_rejections();
    const auto emit = [&host](std::optional<WorkId> event) {
      return event && (host.run(*event), true);
    };
    loop_.on_before_exit([&host, emit] { return emit(host.new_before_exit_event()); });
    loop_.on_exit([&host, emit] { return emit(host.new_exit_event()); });
  }

  void run(WorkId script, Entry entry) override {
    loop_.run(entry == Entry::Module, runner(script));
  }
  void after_callback(std::optional<WorkId> error_report) override {
    if (error_report) loop_.report_exception(runner(*error_report));
  }
  void set_timer(WorkId work, double delay, bool repeats) override {
    handle_of(work) = loop_.set_timer(delay, repeats, runner(work));
  }
  void queue_task(WorkId work, Source source) override {
    if (source == Source::Io) return loop_.request_io(runner(work));
    handle_of(work) = loop_.set_immediate(runner(work));
  }
  void cancel(WorkId work, Source /*source*/) override { loop_.clear(handle_of(work)); }
  void next_tick(WorkId work) override { loop_.next_tick(runner(work)); }
  void refresh(WorkId timer) override { loop_.refresh(handle_of(timer)); }
  void set_ref(WorkId work, Source /*source*/, bool ref) override {
    loop_.set_ref(handle_of(work), ref);
  }
  void open_port(PortId /*port*/, WorkId on_close) override { loop_.open_port(runner(on_close)); }
  void post_to_port(PortId port, WorkId message) override {
    loop_.post_to_port(port, runner(message));
  }
  void start_port(PortId port) override { loop_.set_port_started(port, true); }
  void stop_port(PortId port) override { loop_.set_port_started(port, false); }
  void set_port_ref(PortId port, bool ref) override { loop_.set_port_ref(port, ref); }
  void close_port(PortId port) override { loop_.close_port(port); }
};

}  // namespace

std::unique_ptr<Scheduler> make_optimized_scheduler(Host& host, Profile profile) {
  if (profile == Profile::Browser) return std::make_unique<BrowserBridge>(host);
  if (profile == Profile::Node) return std::make_unique<NodeBridge>(host);
  return std::make_unique<CoreBridge>(host);
}

}  // namespace loopcheck
