#include "properties/campaign/loop_pair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <loopcheck/loop.hpp>
#include <ranges>

#include "properties/subjects/scripted_clock.hpp"
#include "reference/embedded.hpp"

namespace loopcheck {
namespace paired {

using Action = LoopCommand::Action;
using std::chrono::microseconds;
using std::chrono::milliseconds;

/// Stands in the log, in place of a time, for a change that was refused.
constexpr Micros kStale = -1;

/// Interprets commands on one loop, and logs what runs and when.
class Side {
 public:
  explicit Side(const LoopPair::Bodies& bodies) : bodies_(bodies) {}
  virtual ~Side() = default;

  void apply(const LoopCommand& command) {
    const auto amount =
        static_cast<std::int64_t>(command.amount % (now() < kLatest ? std::uint64_t{1} << 49 : 64));
    switch (command.action) {
      case Action::Burst:
        for (std::int64_t count = amount % 400; count > 0 && callbacks_.size() < kMostCallbacks;
             --count) {
          apply({count % 3 == 0 ? Action::Task : Action::Timeout,
                 static_cast<std::uint64_t>(count % 70), UINT8_MAX});
        }
        return;
      case Action::Cancel:
      case Action::Restart: return change(command, amount);
      case Action::Advance: return advance(amount);
      case Action::Step: return in_callback_ ? void() : step();
      default:
        callbacks_.push_back(command);
        schedule(static_cast<WorkId>(callbacks_.size() - 1), command.action, amount);
    }
  }

  virtual void run_to_end() = 0;
  virtual Micros now() const = 0;

  std::vector<std::pair<WorkId, Micros>> log;

 protected:
  virtual void schedule(WorkId id, Action action, Millis delay) = 0;
  virtual bool cancel(WorkId id) = 0;
  virtual bool restart(WorkId id, Millis delay) = 0;
  virtual void advance(Micros duration) = 0;
  virtual void step() = 0;

  void call(WorkId id) {
    log.emplace_back(id, now());
    if (log.size() > kMostCallbacks || now() >= kLatest) return void(cancel(id));
    const std::size_t body = callbacks_[id].body;
    if (body >= bodies_.size() || callbacks_.size() > kMostCallbacks) return;
    in_callback_ = true;
    for (const LoopCommand& command : bodies_[body]) apply(command);
    in_callback_ = false;
  }

 private:
  void change(const LoopCommand& command, Millis delay) {
    if (callbacks_.empty()) return;
    const bool cancels = command.action == Action::Cancel;
    const std::size_t back = cancels ? command.amount : command.body;
    const auto id = static_cast<WorkId>(callbacks_.size() - 1 - back % callbacks_.size());
    if (!(cancels ? cancel(id) : restart(id, delay))) log.emplace_back(id, kStale);
  }

  static constexpr std::size_t kMostCallbacks = 700;
  /// Well before the end of time, where the loop saturates and the reference would overflow.
  static constexpr Micros kLatest = Micros{1} << 60;

  const LoopPair::Bodies& bodies_;
  std::vector<LoopCommand> callbacks_;
  bool in_callback_ = false;
};

class OptimizedSide final : public Side {
 public:
  OptimizedSide(const LoopPair::Bodies& bodies, bool has_real_clock)
      : Side(bodies), has_real_clock_(has_real_clock) {}
  void run_to_end() override { loop_.run(); }
  Micros now() const override { return loop_.now().count(); }

 private:
  void schedule(WorkId id, Action action, Millis delay) override {
    // A callback may be stored inline, have a destructor, or be too large to store inline.
    if (id % 3 == 0) return schedule_as(action, delay, [this, id] { call(id); });
    if (id % 3 == 1)
      return schedule_as(action, delay, [this, ids = std::vector{id}] { call(ids[0]); });
    schedule_as(action, delay, [this, ids = std::array<WorkId, 12>{id}] { call(ids[0]); });
  }
  template <class F>
  void schedule_as(Action action, Millis delay, F callback) {
    Handle handle;
    if (action == Action::Microtask) loop_.queue_microtask(callback);
    if (action == Action::Task) handle = loop_.queue_task(callback);
    if (action == Action::Timeout) handle = loop_.set_timeout(milliseconds(delay), callback);
    if (action == Action::Interval) handle = loop_.set_interval(milliseconds(delay), callback);
    handles_.push_back(handle);
  }
  bool cancel(WorkId id) override { return loop_.cancel(handles_[id]); }
  bool restart(WorkId id, Millis delay) override {
    return loop_.restart(handles_[id], milliseconds(delay));
  }
  void advance(Micros duration) override {
    has_real_clock_ ? void(clock_.time += microseconds(duration))
                    : loop_.advance(microseconds(duration));
  }
  void step() override { loop_.step(); }

  const bool has_real_clock_;
  ScriptedClock clock_;
  Loop loop_ = has_real_clock_ ? Loop(clock_) : Loop(Clock::Virtual);
  std::vector<Handle> handles_;
};

/// A host with callbacks and nothing else.
class PlainHost : public Host {
  [[noreturn]] static void unused() {
    throw std::logic_error("no promises, frames or observers are used here");
  }

  std::size_t callbacks_run() const override { return 0; }
  WorkId last_work() const override { return kNoWork; }
  bool only_passes_on(WorkId /*job*/, bool /*rejected*/) const override { return false; }
  const Work& work(WorkId /*id*/) const override { unused(); }
  void run_frame_callback(WorkId /*work*/, Micros /*frame_time*/) override { unused(); }
  void run_idle_callback(WorkId /*work*/, bool /*timed_out*/) override { unused(); }
  Completion run_reaction(WorkId /*reaction*/, Completion /*outcome*/) override { unused(); }
  Resolution examine(PromiseId /*promise*/, Value /*resolution*/) override { unused(); }
  std::optional<PromiseId> promise_in(Value /*value*/) const override { unused(); }
  Value self_resolution_error(PromiseId /*promise*/) override { unused(); }
  Completion run_thenable_job(WorkId /*job*/, ResolverId /*resolver*/) override { unused(); }
  void promise_settled(PromiseId /*promise*/, Completion /*outcome*/) override { unused(); }
  void report_unhandled_rejection(PromiseId /*promise*/) override { unused(); }
  void report_handled_rejection(PromiseId /*promise*/) override { unused(); }
  WorkId new_mutation_job() override { unused(); }
  void run_mutation_job(WorkId /*job*/, std::span<const ObserverId> /*observers*/) override {
    unused();
  }
  std::optional<WorkId> new_before_exit_event() override { unused(); }
  std::optional<WorkId> new_exit_event() override { unused(); }
  void cite(Rule /*rule*/, WorkId /*work*/) override {}
};

class ReferenceSide final : public Side, PlainHost {
 public:
  ReferenceSide(const LoopPair::Bodies& bodies, bool has_real_clock) : Side(bodies) {
    if (has_real_clock) scheduler_.use_real_clock(1);
  }
  void run_to_end() override { scheduler_.run_loop(); }
  Micros now() const override { return scheduler_.now(); }

 private:
  void run(WorkId id) override { call(id); }
  void schedule(WorkId id, Action action, Millis delay) override {
    if (action == Action::Microtask) return scheduler_.queue_microtask(id);
    if (action == Action::Task) return scheduler_.queue_task(id, Source::Immediate);
    scheduler_.set_timer(id, static_cast<double>(delay), action == Action::Interval);
  }
  bool cancel(WorkId id) override {
    return scheduler_.is_live(id) && (scheduler_.cancel(id, Source::Timer), true);
  }
  bool restart(WorkId id, Millis delay) override {
    return scheduler_.is_live(id) && (scheduler_.restart(id, delay), true);
  }
  void advance(Micros duration) override { scheduler_.spend(duration); }
  void step() override { scheduler_.step(); }

  reference::EmbeddedScheduler scheduler_{*this, std::make_unique<reference::Environment>()};
};

// The last byte chooses a wheel level, and the one before it a distance from that level's boundary.
LoopCommand command_from(std::span<const std::uint8_t, 3> bytes) {
  const auto action = static_cast<Action>(bytes[0] % LoopCommand::kActionCount);
  const unsigned level = bytes[2] % 9U;
  std::uint64_t amount =
      level == 0 ? bytes[1]
                 : (std::uint64_t{1 + bytes[2] / 128U} << (6 * level)) + bytes[1] % 8U - 4;
  if (action == Action::Advance && bytes[1] >= 64) amount *= kMicrosPerMilli;
  return {action, amount, static_cast<std::uint8_t>(bytes[0] / LoopCommand::kActionCount % 8)};
}

}  // namespace paired

std::ostream& operator<<(std::ostream& out, const LoopCommand& command) {
  constexpr std::array<std::string_view, LoopCommand::kActionCount> kNames{
      "task", "microtask", "timeout", "interval", "burst", "cancel", "restart", "advance", "step"};
  return out << fmt::format("{}({}, body {})", kNames[static_cast<std::size_t>(command.action)],
                            command.amount, command.body);
}

struct LoopPair::Sides {
  Sides(Bodies all, bool has_real_clock)
      : bodies(std::move(all)),
        reference(bodies, has_real_clock),
        optimized(bodies, has_real_clock) {}

  std::optional<std::string> difference() {
    const auto [mine, theirs] = std::ranges::mismatch(reference.log | std::views::drop(compared),
                                                      optimized.log | std::views::drop(compared));
    if (mine == reference.log.end() && theirs == optimized.log.end()) {
      compared = reference.log.size();
      return std::nullopt;
    }
    const auto show = [](auto entry, auto end) {
      if (entry != end && entry->second == paired::kStale)
        return fmt::format("into the stale handle {}", entry->first);
      return entry == end ? std::string("nothing")
                          : fmt::format("callback {} at {} us", entry->first, entry->second);
    };
    return fmt::format("the reference ran {}, and the optimized loop {}",
                       show(mine, reference.log.end()), show(theirs, optimized.log.end()));
  }

  Bodies bodies;
  paired::ReferenceSide reference;
  paired::OptimizedSide optimized;
  std::size_t compared = 0;
};

LoopPair::LoopPair(Bodies bodies, bool has_real_clock)
    : sides_(std::make_unique<Sides>(std::move(bodies), has_real_clock)) {}
LoopPair::~LoopPair() = default;

std::optional<std::string> LoopPair::apply(const LoopCommand& command) {
  sides_->reference.apply(command);
  sides_->optimized.apply(command);
  return sides_->difference();
}

std::optional<std::string> LoopPair::run_to_end() {
  sides_->reference.run_to_end();
  sides_->optimized.run_to_end();
  return sides_->difference();
}

std::optional<std::string> drive_loops(std::span<const std::uint8_t> bytes) {
  // A command's first byte says which body it belongs to, if any.
  LoopPair::Bodies bodies(4);
  std::vector<LoopCommand> commands;
  for (; bytes.size() >= 4; bytes = bytes.subspan(4)) {
    const std::size_t place = bytes[0] % (2 * bodies.size());
    (place < bodies.size() ? bodies[place] : commands)
        .push_back(paired::command_from(bytes.subspan<1, 3>()));
  }
  LoopPair pair(std::move(bodies), bytes.size() != 1);
  for (const LoopCommand& command : commands) {
    if (std::optional<std::string> difference = pair.apply(command)) return difference;
  }
  return pair.run_to_end();
}

}  // namespace loopcheck
