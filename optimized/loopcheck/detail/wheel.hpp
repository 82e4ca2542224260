#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <loopcheck/detail/list.hpp>
#include <utility>

namespace loopcheck::detail {

struct WheelEntry : Link {
  /// The entries of a slot lie far apart, so following their links would wait for memory at each
  /// one. Calling this on each lets the waits overlap.
  void prefetch_ahead() const { __builtin_prefetch(ahead, 1); }

  std::int64_t deadline;
  /// Probably an entry some way further down the list. It may be stale, and is never followed.
  const void* ahead;
};

/// A hierarchical timer wheel over all non-negative 64-bit times.
///
/// An entry's level is given by the highest bit in which its deadline differs from the cursor. So
/// equal deadlines always share a slot, appending keeps them in FIFO order, and nothing is sorted.
/// Every entry of a level is due before any of the levels above, and a word of occupancy bits per
/// level finds the next slot without a scan. Tests use few bits, so that entries cascade often.
///
/// With a Lookahead, the wheel writes `ahead` even in entries that have left it, so their memory
/// has to hold entries for as long as the wheel is used.
template <unsigned Bits = 6, unsigned Lookahead = 0>
class Wheel {
 public:
  // Provided by hand, since a defaulted one would zero the slots.
  Wheel() {}  // NOLINT(modernize-use-equals-default)
  Wheel(const Wheel&) = delete;
  Wheel& operator=(const Wheel&) = delete;
  ~Wheel() = default;

  bool empty() const { return occupied_levels_ == 0; }
  std::int64_t cursor() const { return cursor_; }

  /// Requires a deadline after the cursor.
  void insert(WheelEntry& entry) {
    assert(entry.deadline > cursor_);
    const Place place = place_of(entry.deadline);
    Slot& slot = slots_[place.level][place.index];
    if ((occupied_[place.level] & bit(place.index)) == 0) {
      occupied_[place.level] |= bit(place.index);
      occupied_levels_ |= bit(place.level);
      slot.reset();
      slot.earliest = entry.deadline;
      slot.recent.fill(&entry);
      slot.inserted = 0;
    }
    slot.earliest = std::min(slot.earliest, entry.deadline);
    slot.push_back(entry);
    if constexpr (Lookahead > 0)
      std::exchange(slot.recent[slot.inserted++ % Lookahead], &entry)->ahead = &entry;
  }

  /// Takes an entry out of the wheel, or out of the list of due entries that it has moved to.
  void remove(WheelEntry& entry) {
    if (entry.previous == entry.next && entry.deadline > cursor_) vacate(place_of(entry.deadline));
    entry.unlink();
  }

  /// The earliest deadline, or an earlier one that has been removed. Requires an entry.
  std::int64_t next_deadline() const {
    const Place place = first_occupied();
    return slots_[place.level][place.index].earliest;
  }

  /// Moves the cursor on, and appends what is due to `due` by deadline, then by insertion.
  void advance(std::int64_t time, Link& due) {
    while (!empty()) {
      const Place place = first_occupied();
      Slot& slot = slots_[place.level][place.index];
      const unsigned shift = place.level * Bits;
      const std::int64_t start = slot.earliest >> shift << shift;
      if (start > time) break;
      cursor_ = start;
      vacate(place);
      if (place.level == 0) {
        due.append(slot);
      } else {
        cascade(slot, due);
      }
    }
    cursor_ = time;
  }

 private:
  static constexpr unsigned kSlots = 1U << Bits;
  static constexpr unsigned kLevels = (62 / Bits) + 1;
  static_assert(kSlots <= 64);

  /// Valid only while its occupancy bit is set.
  struct Slot : Link {
    std::int64_t earliest;
    unsigned inserted;
    std::array<WheelEntry*, Lookahead> recent;
  };
  struct Place {
    unsigned level;
    unsigned index;
  };

  static std::uint64_t bit(unsigned position) { return std::uint64_t{1} << position; }

  Place place_of(std::int64_t deadline) const {
    const auto differing = static_cast<std::uint64_t>(deadline ^ cursor_);
    const auto level = static_cast<unsigned>(63 - std::countl_zero(differing)) / Bits;
    return {level, static_cast<unsigned>(deadline >> (level * Bits)) % kSlots};
  }

  Place first_occupied() const {
    const auto level = static_cast<unsigned>(std::countr_zero(occupied_levels_));
    return {level, static_cast<unsigned>(std::countr_zero(occupied_[level]))};
  }

  void vacate(Place place) {
    occupied_[place.level] &= ~bit(place.index);
    if (occupied_[place.level] == 0) occupied_levels_ &= ~bit(place.level);
  }

  void cascade(Slot& slot, Link& due) {
    for (Link* link = slot.next; link != &slot;) {
      auto& entry = static_cast<WheelEntry&>(*link);
      link = link->next;
      entry.prefetch_ahead();
      if (entry.deadline == cursor_) {
        due.push_back(entry);
      } else {
        insert(entry);
      }
    }
  }

  std::int64_t cursor_ = 0;
  std::uint64_t occupied_levels_ = 0;
  std::array<std::uint64_t, kLevels> occupied_{};
  std::array<std::array<Slot, kSlots>, kLevels> slots_;
};

}  // namespace loopcheck::detail
