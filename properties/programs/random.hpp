#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace loopcheck {

/// SplitMix64. The standard distributions differ between libraries, and a seed has to mean the same
/// programs everywhere. For the same reason, never draw twice among the arguments of one call,
/// whose order is the compiler's; the elements of a braced list are safe.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(seed) {
    state_ = next() ^ stream;
    state_ = next();
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  /// Requires a bound from 1 to 2^32.
  std::size_t below(std::size_t bound) { return ((next() >> 32) * bound) >> 32; }
  int between(int least, int most) {
    return least + static_cast<int>(below(static_cast<std::size_t>(most - least) + 1));
  }
  bool percent(std::size_t chance) { return below(100) < chance; }

  template <class Range>
  auto pick(const Range& options) {
    return std::data(options)[below(std::size(options))];
  }
  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace loopcheck
