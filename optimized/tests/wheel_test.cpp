#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <loopcheck/detail/wheel.hpp>
#include <map>

namespace loopcheck::detail {
namespace {

// A multimap keeps equal keys in insertion order, which is the order that the wheel promises.
template <unsigned Bits>
void behaves_as_a_multimap(
    const std::vector<std::tuple<std::uint8_t, std::uint8_t, std::uint8_t>>& steps) {
  Pool pool;
  Wheel<Bits> wheel(pool);
  std::int64_t now = 0;
  std::vector<bool> live;
  std::multimap<std::int64_t, std::uint32_t> model;
  const auto is_live = [&](Ticket ticket) -> bool { return live[ticket.id]; };
  const auto take = [&](Ticket ticket) {
    if (!is_live(ticket)) return false;
    RC_ASSERT(model.begin()->first <= now && model.begin()->second == ticket.id);
    model.erase(model.begin());
    return true;
  };
  const auto advance_to = [&](std::int64_t time) {
    wheel.advance(now = time, take, [](Ticket /*soon*/) {});
    RC_ASSERT(model.empty() || model.begin()->first > now);
  };
  for (const auto& [action, magnitude, offset] : steps) {
    const std::int64_t distance =
        std::min((std::int64_t{1} << (magnitude % (action < 128 ? 8 : 62))) + offset % 3,
                 (INT64_MAX - now) / 2);
    if (action % 8 == 0) advance_to(now + distance - 1);
    for (int count = 1 + offset % 20; action % 8 != 0 && count > 0; --count) {
      if (action % 2 == 1 && !model.empty()) {
        const auto victim = std::next(model.begin(), offset % std::ssize(model));
        live[model.extract(victim).mapped()] = false;
        wheel.note_removal(is_live);
      } else {
        const auto id = static_cast<std::uint32_t>(live.size());
        live.push_back(true);
        wheel.insert(model.emplace(now + distance, id)->first, {id, 0});
      }
    }
    RC_ASSERT(wheel.empty() == model.empty());
    if (!model.empty()) RC_ASSERT(wheel.next_deadline() > now);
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
