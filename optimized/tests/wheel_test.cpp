#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <deque>
#include <loopcheck/detail/wheel.hpp>
#include <map>

namespace loopcheck::detail {
namespace {

// A multimap keeps equal keys in insertion order, which is the order that the wheel promises.
template <unsigned Bits>
void behaves_as_a_multimap(
    const std::vector<std::tuple<std::uint8_t, std::uint8_t, std::uint8_t>>& steps) {
  Wheel<Bits, 2> wheel;
  std::deque<WheelEntry> entries;
  std::multimap<std::int64_t, WheelEntry*> model;
  const auto advance_to = [&](std::int64_t time) {
    List<WheelEntry> due;
    wheel.advance(time, due);
    for (; !model.empty() && model.begin()->first <= time; model.erase(model.begin())) {
      RC_ASSERT(&due.front() == model.begin()->second);
      wheel.remove(due.front());
    }
    RC_ASSERT(due.empty());
  };
  for (const auto& [action, magnitude, offset] : steps) {
    const std::int64_t distance =
        std::min((std::int64_t{1} << (magnitude % (action < 128 ? 8 : 62))) + offset % 3,
                 (INT64_MAX - wheel.cursor()) / 2);
    if (action % 4 == 0) {
      advance_to(wheel.cursor() + distance - 1);
    } else if (action % 4 == 1 && !model.empty()) {
      const auto victim = std::next(model.begin(), offset % std::ssize(model));
      wheel.remove(*victim->second);
      model.erase(victim);
    } else {
      WheelEntry& entry = entries.emplace_back(WheelEntry{{}, wheel.cursor() + distance, nullptr});
      wheel.insert(entry);
      model.emplace(entry.deadline, &entry);
    }
    RC_ASSERT(wheel.empty() == model.empty());
    if (!model.empty()) RC_ASSERT(wheel.next_deadline() > wheel.cursor());
    if (!model.empty()) RC_ASSERT(wheel.next_deadline() <= model.begin()->first);
  }
  advance_to(INT64_MAX);
}

RC_GTEST_PROP(Wheel, BehavesAsAMultimap,
              (const std::vector<std::tuple<std::uint8_t, std::uint8_t, std::uint8_t>>& steps)) {
  behaves_as_a_multimap<6>(steps);
  behaves_as_a_multimap<2>(steps);
}

}  // namespace
}  // namespace loopcheck::detail
