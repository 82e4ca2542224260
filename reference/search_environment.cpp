#include "reference/search_environment.hpp"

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
  if (explorer_.spent_ <= explorer_.options_.budget || !explorer_.prunes_) return;
  explorer_.lost_a_run_ = true;
  throw Stop{};
}

bool SearchEnvironment::leaves_open(Rule rule) const {
  if (relaxable_rules()[index_of(rule)]) return explorer_.options_.relaxed[index_of(rule)];
  return info_of(rule).force == Force::Free;
}

template <class ListOptions>
std::size_t SearchEnvironment::decide(Rule rule, ListOptions list_options) {
  Explorer::Path& path = explorer_.path_;
  if (decisions_made_ == path.size()) {
    std::vector<std::size_t> options = list_options();
    if (options.empty()) throw Stop{};
    path.push_back({rule, std::move(options)});
  }
  const Explorer::Decision& decision = path[decisions_made_++];
  return decision.options[decision.taken];
}

std::size_t SearchEnvironment::choose(Rule rule, std::size_t count) {
  if (count == 1 || !leaves_open(rule)) return 0;
  spend_effort(count);
  return decide(rule, [count] {
    std::vector<std::size_t> options(count);
    std::iota(options.begin(), options.end(), 0);
    return options;
  });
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

bool SearchEnvironment::require_at_least(Instant later, Instant earlier, Micros gap) {
  return constraints_.require(later.reading, earlier.reading,
                              (earlier.offset - later.offset) * kMicrosPerMilli + gap);
}

bool SearchEnvironment::require_first_due(std::span<const Instant> deadlines, std::size_t index,
                                          Instant time) {
  const bool none = index == deadlines.size();
  for (std::size_t other = 0; other < deadlines.size(); ++other) {
    if (other != index && !require_at_least(deadlines[other], none ? time : deadlines[index],
                                            other < index ? tick_ : 0))
      return false;
  }
  return none || require_at_least(time, deadlines[index]);
}

std::optional<std::size_t> SearchEnvironment::first_due(std::span<const Instant> deadlines,
                                                        Instant time, bool waited) {
  if (deadlines.empty()) return std::nullopt;
  const std::size_t none = deadlines.size();
  const std::size_t choice = decide(deadlines.size() > 1 ? Rule::CrossList : Rule::TimerClock, [&] {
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
      spend_effort(1);
      return !is_possible;
    });
    return options;
  });
  require_first_due(deadlines, choice, time);
  spend_effort(1);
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
  if (!explorer_.prunes_ || decisions_made_ < explorer_.path_.size() || all.size() > kMostInstants)
    return;
  if (!explorer_.options_.timer_starts.empty()) all.push_back({0, origin_});

  Explorer::Zone zone;
  for (const Instant& from : all) {
    const std::vector<std::optional<Micros>> gaps = constraints_.least_gaps_from(from.reading);
    for (const Instant& to : all) {
      const std::optional<Micros> gap = gaps[to.reading];
      zone.push_back(gap ? *gap + (to.offset - from.offset) * kMicrosPerMilli
                         : std::numeric_limits<Micros>::min());
    }
  }
  for (const auto& [rule, trait] : traits_)
    state = state * 0x100000001B3 + (trait == 0 ? 0 : index_of(rule) * 4 + trait);
  std::vector<Explorer::Zone>& earlier = explorer_.visited_[state];
  spend_effort(zone.size() + earlier.size() * all.size());
  if (std::ranges::any_of(earlier, [&](const Explorer::Zone& other) {
        return std::ranges::equal(other, zone, std::less_equal());
      })) {
    throw Stop{};
  }
  earlier.push_back(std::move(zone));
}

}  // namespace loopcheck::reference
