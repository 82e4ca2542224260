#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory_resource>
#include <set>
#include <utility>

#include "properties/oracles/contract.hpp"

namespace loopcheck {
namespace {

using MaybeViolation = std::optional<Violation>;

double in_millis(Micros time) { return static_cast<double>(time) / kMicrosPerMilli; }

/// How many timers, each set by the last, led to the running callback.
struct Nesting {
  int level = 0;
  /// The level if microtasks inherited it, as they do in real browsers.
  int inherited = 0;
};

/// One wait of a timer. A loop reads its clock for itself, so the deadline is a range.
struct BoundedWait {
  /// The index of the event that began it.
  std::size_t from = 0;
  Micros set_at = 0;
  /// By when the loop had read its clock for it.
  Micros read_by = 0;
  Micros delay = 0;
  /// With HTML's clamp, where it has to apply and where it may.
  Micros least = 0;
  Micros most = 0;
  Micros earliest = 0;
  Nesting nesting = {};
  /// Nothing promises a place among the others to a repeat or a restart.
  bool is_ordered = false;
  bool is_waiting = false;

  Micros latest() const { return read_by + most; }
};

class Timing {
 public:
  Timing(const Observation& seen, Profile language, const Terms& terms)
      : seen_(seen), events_(seen.trace.events), language_(language), terms_(terms) {
    for (const Event& event : events_) {
      if (event.kind == EventKind::Cancel) cleared_at_.emplace(event.work, &event - events_.data());
    }
  }

  MaybeViolation check() {
    for (; at_ < events_.size(); ++at_) {
      const Event& event = events_[at_];
      if (event.kind != EventKind::Begin) {
        follow(event);
      } else if (MaybeViolation found = begin(event)) {
        return found;
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr Micros kClamp = 4 * kMicrosPerMilli;

  bool is_ready_at_once(WorkId work) const {
    const Source source = seen_.work(work).source;
    return (is_job(source) || is_plain_task(source)) && seen_.ever_runs(work);
  }
  bool is_cleared(WorkId work) const {
    const auto found = cleared_at_.find(work);
    return found != cleared_at_.end() && found->second < at_;
  }

  void follow(const Event& event) {
    if (event.kind == EventKind::Enqueue && is_ready_at_once(event.work)) ++ready_;
    if (event.work == kNoWork || seen_.work(event.work).source != Source::Timer) return;
    if (event.kind == EventKind::Enqueue) start(event.work, true);
    if (event.kind == EventKind::Cancel) stop(event.work);
    if (event.kind != EventKind::Refresh || is_cleared(event.work)) return;
    const Micros before = waits_[event.work].earliest;
    stop(event.work);
    start(event.work, false);
    // Node's refresh-quirk.
    if (terms_.profile == Profile::Node && before <= event.time) waits_[event.work].earliest = 0;
  }

  void start(WorkId work, bool is_ordered) {
    const Micros now = events_[at_].time;
    BoundedWait& wait = waits_[work] = {.from = at_, .set_at = now, .is_ordered = is_ordered};
    wait.read_by =
        terms_.has_virtual_time || at_ + 1 == events_.size() ? now : events_[at_ + 1].time;
    wait.least = wait.most = wait.delay =
        terms_.delay_of(seen_.work(work), language_) * kMicrosPerMilli;
    if (terms_.profile == Profile::Browser) {
      if (nesting_.level > 5 && !terms_.waives(Rule::NestingClamp))
        wait.least = std::max(wait.delay, kClamp);
      // Browsers clamp from the fifth timer on, and the script may have been one.
      if (nesting_.inherited >= 3) wait.most = std::max(wait.delay, kClamp);
      wait.nesting = {nesting_.level + 1, nesting_.inherited + 1};
    }
    wait.earliest = (terms_.cached_clock ? known_to_the_loop_ : now) + wait.least;
    resume(work);
    if (!is_ordered) return;
    first_of_delay_.emplace(wait.delay, at_);
    if (wait.is_waiting) ordered_[wait.most].insert(work);
  }

  // A timer that is lost is a matter for another invariant.
  void resume(WorkId work) {
    BoundedWait& wait = waits_[work];
    wait.is_waiting = seen_.ever_runs(work) || cleared_at_.contains(work);
    if (wait.is_waiting) by_deadline_.emplace(wait.latest(), work);
  }

  void stop(WorkId work) {
    BoundedWait& wait = waits_[work];
    if (!std::exchange(wait.is_waiting, false)) return;
    by_deadline_.erase({wait.latest(), work});
    if (!wait.is_ordered) return;
    const auto list = ordered_.find(wait.most);
    list->second.erase(work);
    if (list->second.empty()) ordered_.erase(list);
  }

  // A period may count from the last deadline, or from any time up to the end of the checkpoint.
  void repeat(WorkId work) {
    BoundedWait& wait = waits_[work];
    if (wait.is_waiting || is_cleared(work)) return;
    wait.is_ordered = false;
    wait.earliest += wait.delay;
    wait.read_by = events_[at_ - 1].time;
    wait.least = wait.delay;
    if (terms_.profile == Profile::Browser) wait.most = std::max(wait.delay, kClamp);
    ++wait.nesting.inherited;
    resume(work);
  }

  MaybeViolation begin(const Event& event) {
    const Work& work = seen_.work(event.work);
    if (is_job(work.source)) {
      nesting_.level = 0;
    } else {
      nesting_ = {};
      if (running_interval_) repeat(*std::exchange(running_interval_, std::nullopt));
    }
    MaybeViolation found = at_ > 0 && work.source != Source::Script ? idle_wait() : std::nullopt;
    if (is_ready_at_once(event.work)) --ready_;
    if (work.source != Source::Timer || !waits_[event.work].is_waiting) return found;

    const BoundedWait& wait = waits_[event.work];
    if (MaybeViolation hasty = early(event.work)) return hasty;
    if (!found && wait.is_ordered) found = overtaking(event.work);
    known_to_the_loop_ = std::max(known_to_the_loop_, wait.earliest);
    nesting_ = wait.nesting;
    if (work.repeats) running_interval_ = event.work;
    stop(event.work);
    return found;
  }

  MaybeViolation early(WorkId work) const {
    const BoundedWait& wait = waits_.at(work);
    // A real clock may lag ours by a millisecond, on top of its precision.
    const Micros could_be =
        events_[at_].time + terms_.precision + (terms_.has_virtual_time ? 0 : kMicrosPerMilli);
    if (could_be > wait.earliest) return std::nullopt;
    Rule rule = events_[wait.from].kind == EventKind::Refresh ? Rule::Refresh : Rule::TimerNotEarly;
    if (could_be > wait.earliest - wait.least + wait.delay) rule = Rule::NestingClamp;
    if (terms_.waives(rule) || terms_.waives(Rule::TimerNotEarly)) return std::nullopt;
    return Violation{
        rule, at_,
        fmt::format("{} was started at {:.2f} ms and due at {:.2f}, but fired at {:.2f}",
                    seen_.trace.describe(work), in_millis(wait.set_at), in_millis(wait.earliest),
                    in_millis(events_[at_].time))};
  }

  MaybeViolation idle_wait() const {
    // A real machine pauses by itself, and a loop may need time to sort out a long queue.
    constexpr Micros kRealPause = 50 * kMicrosPerMilli;
    constexpr std::size_t kLongQueue = 1000;
    if (!terms_.has_virtual_time && seen_.trace.works.size() > kLongQueue) return std::nullopt;
    const Micros too_long = terms_.precision + (terms_.has_virtual_time ? 0 : kRealPause);
    const Micros from = events_[at_ - 1].time;
    const Micros to = events_[at_].time;
    if (to - from < too_long) return std::nullopt;
    const std::string waited =
        fmt::format("the loop waited from {:.2f} ms to {:.2f}", in_millis(from), in_millis(to));
    if (ready_ > 0 && !terms_.waives(Rule::TaskNotLate))
      return Violation{Rule::TaskNotLate, at_, waited + ", while work was ready"};
    if (by_deadline_.empty() || terms_.waives(Rule::TimerNotLate)) return std::nullopt;
    const auto [due, work] = *by_deadline_.begin();
    if (to - due < too_long) return std::nullopt;
    return Violation{Rule::TimerNotLate, at_,
                     fmt::format("{} was due at {:.2f} ms, but {}", seen_.trace.describe(work),
                                 in_millis(due), waited)};
  }

  bool is_a_tie(const BoundedWait& older, const BoundedWait& younger) const {
    const Micros between_starts =
        terms_.cached_clock ? 0 : std::max<Micros>(younger.set_at - older.read_by, 0);
    return between_starts + younger.least - older.most < terms_.precision;
  }

  MaybeViolation overtaking(WorkId work) const {
    const BoundedWait& wait = waits_.at(work);
    for (const auto& [delay, list] : ordered_) {
      if (delay > wait.least) break;
      const WorkId oldest = *list.begin();
      const BoundedWait& older = waits_.at(oldest);
      if (oldest >= work || (terms_.unordered_ties && is_a_tie(older, wait))) continue;
      Rule rule = rule_for_fifo(Source::Timer, terms_.profile);
      if (terms_.profile == Profile::Node && delay != wait.delay) {
        if (first_of_delay_.at(wait.delay) < older.from) continue;
        rule = Rule::NodeTimerPair;
      }
      if (terms_.waives(rule)) continue;
      return Violation{
          rule, at_,
          fmt::format("{}, started at {:.2f} ms, fired before {}, started first at {:.2f}",
                      seen_.trace.describe(work), in_millis(wait.set_at),
                      seen_.trace.describe(oldest), in_millis(older.set_at))};
    }
    return std::nullopt;
  }

  const Observation& seen_;
  const std::vector<Event>& events_;
  const Profile language_;
  const Terms& terms_;
  std::size_t at_ = 0;

  // Under a sanitizer, a call of malloc for each node would be most of a run.
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::map<WorkId, std::size_t> cleared_at_{&arena_};
  std::pmr::map<WorkId, BoundedWait> waits_{&arena_};
  std::pmr::set<std::pair<Micros, WorkId>> by_deadline_{&arena_};
  /// By their longest delay. Work is numbered in the order it was started.
  std::pmr::map<Micros, std::pmr::set<WorkId>> ordered_{&arena_};
  std::pmr::map<Micros, std::size_t> first_of_delay_{&arena_};
  std::optional<WorkId> running_interval_;
  Nesting nesting_;
  std::ptrdiff_t ready_ = 0;
  /// A cached clock shows at least the deadline of each timer that has fired.
  Micros known_to_the_loop_ = 0;
};

}  // namespace

std::optional<Violation> check_timing(const Observation& seen, Profile language,
                                      const Terms& terms) {
  return Timing(seen, language, terms).check();
}

}  // namespace loopcheck
