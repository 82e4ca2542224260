#include "reference/search/search_environment.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace loopcheck::reference {

SearchEnvironment::SearchEnvironment(Explorer& explorer)
    : explorer_(explorer),
      origin_(constraints_.add_variable()),
      latest_(constraints_.add_variable()) {}

SearchEnvironment::~SearchEnvironment() {
  if (reads_ && reads_->count == 1) explorer_.depends_on_the_clock_ = true;
}

void SearchEnvironment::spend_effort(std::uint64_t effort) {
  explorer_.spent_ +=
      effort + constraints_.effort() - std::exchange(effort_counted_, constraints_.effort());
  if (explorer_.has_budget()) return;
  explorer_.lost_a_run_ = true;
  throw Stop{};
}

bool SearchEnvironment::leaves_open(Rule rule) const {
  const SearchOptions& options = explorer_.options_;
  const RuleInfo& info = info_of(rule);
  if (options.waivers.has(rule)) return true;
  if (!info.waiver.empty() || is_habit(rule)) return !options.strict;
  return info.force == Force::Free;
}

template <class Describe>
std::size_t SearchEnvironment::decide(Describe describe) {
  Explorer::Path& path = explorer_.path_;
  if (decisions_made_ == path.size()) {
    Explorer::Decision decision = describe();
    if (decision.count == 0) throw Stop{};
    path.push_back(std::move(decision));
  }
  const Explorer::Decision& decision = path[decisions_made_++];
  return decision.options.empty() ? decision.taken : decision.options[decision.taken];
}

std::size_t SearchEnvironment::choose(Rule rule, std::size_t count) {
  if (count == 1 || !leaves_open(rule)) return 0;
  // Listing an option takes about as long as this many events.
  constexpr std::size_t kCostOfAnOption = 4;
  spend_effort(kCostOfAnOption * count);
  return decide([&] { return Explorer::Decision{rule, count}; });
}

std::size_t SearchEnvironment::choose_once(Rule rule, std::size_t count) {
  const auto known = traits_.find(rule);
  return known != traits_.end() ? known->second : traits_[rule] = choose(rule, count);
}

void SearchEnvironment::program_read_clock(ClockRead read) {
  const bool same_callback = reads_ && reads_->read.callback == read.callback;
  if (!same_callback || reads_->read.site != read.site) {
    const bool follows_single_read = reads_ && reads_->count == 1;
    // A single read has to start a wait, and so can be neither a callback's last nor follow
    // another.
    if (follows_single_read && (!same_callback || wait_start_))
      explorer_.depends_on_the_clock_ = true;
    elapsed_before_wait_ += std::exchange(elapsed_in_wait_, 0);
    wait_start_ = follows_single_read && same_callback ? reads_ : std::nullopt;
    reads_ = {read, now(), new_reading()};
    return;
  }
  ++reads_->count;
  if (!wait_start_) {
    explorer_.depends_on_the_clock_ = true;
    return;
  }
  // The program's clock and the timers' each drop up to a millisecond, and may tick apart.
  const Millis waited = (now() - wait_start_->first_time + kMicrosPerMilli - 1) / kMicrosPerMilli;
  earliest_next_ = Instant{0, wait_start_->first_reading, waited - 2};
  elapsed_in_wait_ = std::max<Millis>(waited - 2, 0);
}

SearchEnvironment::Variable SearchEnvironment::new_reading() {
  const Variable reading = constraints_.add_variable();
  constraints_.require(reading, std::exchange(latest_, reading), 0);
  if (const std::optional<Instant> bound = std::exchange(earliest_next_, std::nullopt)) {
    require_at_least({0, reading}, *bound);
  }
  return reading;
}

Instant SearchEnvironment::read_timer_clock(bool starts_timer) {
  const Instant instant{now() / kMicrosPerMilli, new_reading()};
  const std::vector<MeasuredStart>& starts = explorer_.options_.timer_starts;
  if (starts_timer && timers_started_ < starts.size()) {
    // Rounding outwards allows for the two clocks' phases, and this for a timer clock that lags.
    constexpr Millis kSlack = 1;
    const MeasuredStart& measured = starts[timers_started_++];
    const bool fits =
        require_at_least(instant,
                         {0, origin_, static_cast<Millis>(std::floor(measured.before)) - kSlack}) &&
        require_at_least({0, origin_, static_cast<Millis>(std::ceil(measured.after))}, instant);
    if (!fits) throw Stop{};
  }
  return instant;
}

bool SearchEnvironment::require_at_least(Instant later, Instant earlier, Millis gap) {
  return constraints_.require(later.reading, earlier.reading, earlier.offset - later.offset + gap);
}

bool SearchEnvironment::require_first_due(std::span<const Instant> deadlines, std::size_t index,
                                          Instant time) {
  const bool none = index == deadlines.size();
  for (std::size_t other = 0; other < deadlines.size(); ++other) {
    if (other != index &&
        !require_at_least(deadlines[other], none ? time : deadlines[index], other < index ? 1 : 0))
      return false;
  }
  return none || require_at_least(time, deadlines[index]);
}

std::optional<std::size_t> SearchEnvironment::first_due(std::span<const Instant> deadlines,
                                                        Instant time, bool waited) {
  if (deadlines.empty()) return std::nullopt;
  const std::size_t none = deadlines.size();
  const std::size_t choice = decide([&] {
    std::vector<std::size_t> options(none + (waited ? 0 : 1));
    std::iota(options.begin(), options.end(), 0);
    // What the virtual clock would do comes first.
    std::ranges::sort(options, {}, [&](std::size_t option) {
      return std::pair(option == none ? time.pinned : deadlines[option].pinned, option);
    });
    std::erase_if(options, [&](std::size_t option) {
      const Constraints::Mark mark = constraints_.mark();
      const bool is_possible = require_first_due(deadlines, option, time);
      constraints_.roll_back(mark);
      spend_effort(deadlines.size());
      return !is_possible;
    });
    const std::size_t count = options.size();
    return Explorer::Decision{none > 1 ? Rule::CrossList : Rule::TimerClock, count,
                              std::move(options)};
  });
  require_first_due(deadlines, choice, time);
  spend_effort(4 * deadlines.size());
  if (choice == none) return std::nullopt;
  wait_until(deadlines[choice].pinned * kMicrosPerMilli);
  return choice;
}

// Whether each timer just made a pass or waited for the next seldom shows in the output, so
// without this the ways would double with every timer. As in the model checking of timed automata,
// a state is covered by an earlier one that constrains its instants no more.
void SearchEnvironment::reached_state(std::uint64_t state, std::span<const Instant> instants) {
  constexpr std::size_t kMostInstants = 200;
  std::vector<Instant> all(instants.begin(), instants.end());
  all.push_back({0, new_reading()});
  spend_effort(all.size());
  if (!is_on_new_ground() || all.size() > kMostInstants) return;
  if (!explorer_.options_.timer_starts.empty()) all.push_back({0, origin_});

  Explorer::Zone zone;
  for (const Instant& from : all) {
    const std::vector<std::optional<Millis>> gaps = constraints_.least_gaps_from(from.reading);
    for (const Instant& to : all) {
      const std::optional<Millis> gap = gaps[to.reading];
      zone.push_back(gap ? *gap + to.offset - from.offset : std::numeric_limits<Millis>::min());
    }
  }
  std::vector<Explorer::Zone>& earlier = explorer_.visited_[with_traits(state)];
  spend_effort(zone.size() + earlier.size() * all.size());
  if (std::ranges::any_of(earlier, [&](const Explorer::Zone& other) {
        return std::ranges::equal(other, zone, std::less_equal());
      })) {
    throw Stop{};
  }
  if (explorer_.may_keep(zone.size() * sizeof(Millis))) earlier.push_back(std::move(zone));
}

void SearchEnvironment::reached_choice(std::uint64_t state) {
  if (!is_on_new_ground()) return;
  if (explorer_.choices_reached_.contains(with_traits(state))) throw Stop{};
  if (explorer_.may_keep(0)) explorer_.choices_reached_.insert(with_traits(state));
}

bool SearchEnvironment::is_on_new_ground() const {
  return explorer_.prunes_ && decisions_made_ == explorer_.path_.size();
}

std::uint64_t SearchEnvironment::with_traits(std::uint64_t state) const {
  for (const auto& [rule, trait] : traits_)
    state = state * 0x100000001B3 + (trait == 0 ? 0 : index_of(rule) * 4 + trait);
  return state;
}

}  // namespace loopcheck::reference
