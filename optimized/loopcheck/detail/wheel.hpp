#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <loopcheck/detail/pool.hpp>
#include <span>

namespace loopcheck::detail {

/// Names a timer in a wheel. Its owner takes the timer out by no longer honouring the stamp.
struct Ticket {
  std::uint32_t id;
  std::uint32_t stamp;
};

/// A hierarchical timer wheel over all non-negative 64-bit times.
///
/// An entry's level is given by the highest bit in which its deadline differs from the cursor. So
/// equal deadlines always share a slot, appending keeps them in FIFO order, and nothing is sorted.
/// Every entry of a level is due before any of the levels above, and a word of occupancy bits per
/// level finds the next slot without a scan. Tests use few bits, so that entries cascade often.
///
/// A slot is an array, in blocks, and a removed entry stays in it until it falls due or is swept.
/// In a linked list, each removal would wait for two neighbours to come from memory.
template <unsigned Bits = 6>
class Wheel {
 public:
  explicit Wheel(Pool& pool) : pool_(pool) {}
  Wheel(const Wheel&) = delete;
  Wheel& operator=(const Wheel&) = delete;
  ~Wheel() = default;

  bool empty() const { return live_count_ == 0; }

  /// Requires a deadline after the last time that advance was given.
  void insert(std::int64_t deadline, Ticket ticket) noexcept {
    assert(deadline > cursor_);
    ++live_count_;
    append({deadline, ticket});
  }

  /// To be called when `is_live` has turned false for one more ticket.
  template <class IsLive>
  void note_removal(IsLive is_live) noexcept {
    constexpr std::size_t kSlack = 16;
    --live_count_;
    if (++removals_ > 2 * live_count_ + kSlack) [[unlikely]]
      sweep(is_live);
  }

  /// The earliest deadline, or an earlier one that has been removed. Requires an entry.
  std::int64_t next_deadline() const {
    const Place place = first_occupied();
    return slots_[place.level][place.index].earliest;
  }

  /// Offers each ticket that is due by `time`, by deadline and then by insertion. `take` returns
  /// whether it was live, and does not call the wheel. `expect` sees a ticket a little earlier.
  template <class Take, class Expect>
  void advance(std::int64_t time, Take take, Expect expect) {
    if (time > cursor_) advance_cursor(time, take, expect);
  }

 private:
  static constexpr unsigned kSlots = 1U << Bits;
  static constexpr unsigned kLevels = (62 / Bits) + 1;
  static_assert(kSlots <= 64);

  struct Entry {
    std::int64_t deadline;
    Ticket ticket;
  };
  struct Block {
    static constexpr unsigned kSize = Bits < 6 ? 2 : 31;
    Block() {}  // NOLINT(modernize-use-equals-default): a defaulted one would zero the entries.

    Block* next = nullptr;
    std::array<Entry, kSize> entries;
  };
  /// Valid only while its occupancy bit is set. All blocks but the last are full.
  struct Slot {
    Block* first;
    Block* last;
    unsigned used_in_last;
    std::int64_t earliest;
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

  void append(const Entry& entry) noexcept {
    const Place place = place_of(entry.deadline);
    Slot& slot = slots_[place.level][place.index];
    if ((occupied_[place.level] & bit(place.index)) == 0) {
      occupied_[place.level] |= bit(place.index);
      occupied_levels_ |= bit(place.level);
      auto* const block = pool_.make<Block>();
      slot = {block, block, 0, entry.deadline};
    } else if (slot.used_in_last == Block::kSize) {
      slot.last = slot.last->next = pool_.make<Block>();
      slot.used_in_last = 0;
    }
    slot.earliest = std::min(slot.earliest, entry.deadline);
    slot.last->entries[slot.used_in_last++] = entry;
  }

  /// Empties a slot, and shows its entries to `visit` a block at a time.
  template <class Visit>
  void drain(Place place, Visit visit) {
    const Slot slot = slots_[place.level][place.index];
    occupied_[place.level] &= ~bit(place.index);
    if (occupied_[place.level] == 0) occupied_levels_ &= ~bit(place.level);
    for (Block* block = slot.first; block != nullptr;) {
      for (std::size_t line = 0; line < sizeof(Block) && block->next != nullptr; line += 64)
        __builtin_prefetch(reinterpret_cast<const char*>(block->next) + line);
      visit(
          std::span(block->entries.data(), block == slot.last ? slot.used_in_last : Block::kSize));
      pool_.destroy(std::exchange(block, block->next));
    }
  }

  template <class Take, class Expect>
  [[gnu::noinline]] void advance_cursor(std::int64_t time, Take take, Expect expect) {
    while (occupied_levels_ != 0) {
      const Place place = first_occupied();
      const unsigned shift = place.level * Bits;
      const std::int64_t start = slots_[place.level][place.index].earliest >> shift << shift;
      if (start > time) break;
      cursor_ = start;
      drain(place, [&](std::span<Entry> entries) {
        for (const Entry& entry : entries.first(place.level == 0 ? entries.size() : 0))
          expect(entry.ticket);
        for (const Entry& entry : entries) {
          if (entry.deadline > cursor_) {
            append(entry);
          } else if (take(entry.ticket)) {
            --live_count_;
          }
        }
      });
    }
    cursor_ = time;
  }

  template <class IsLive>
  [[gnu::noinline]] void sweep(IsLive is_live) noexcept {
    removals_ = 0;
    for (unsigned level = 0; level < kLevels; ++level) {
      for (std::uint64_t left = occupied_[level]; left != 0; left &= left - 1) {
        drain({level, static_cast<unsigned>(std::countr_zero(left))},
              [&](std::span<Entry> entries) {
                // With no branch on the answers, the processor asks for all of them at once.
                std::size_t kept = 0;
                for (const Entry entry : entries) {
                  entries[kept] = entry;
                  kept += is_live(entry.ticket) ? 1 : 0;
                }
                for (const Entry& entry : entries.first(kept)) append(entry);
              });
      }
    }
  }

  Pool& pool_;
  std::int64_t cursor_ = 0;
  std::size_t live_count_ = 0;
  std::size_t removals_ = 0;
  std::uint64_t occupied_levels_ = 0;
  std::array<std::uint64_t, kLevels> occupied_{};
  std::array<std::array<Slot, kSlots>, kLevels> slots_;
};

}  // namespace loopcheck::detail
