#pragma once

#include <loopcheck/promise.hpp>
#include <loopcheck/timers.hpp>
#include <optional>
#include <span>

// As in JavaScript, each input gets one reaction, and the result settles inside the deciding
// input's job. An input of Promise<void> gives a std::monostate. Move-only values are taken only
// when `all` or `all_settled` is fulfilled.
namespace loopcheck {

template <class T>
struct Settled {
  std::optional<detail::Stored<T>> value;
  std::exception_ptr error;
};

/// Rejects `any` when every input was rejected.
class AggregateError : public std::runtime_error {
 public:
  explicit AggregateError(std::vector<std::exception_ptr> reasons)
      : std::runtime_error("all promises were rejected"), errors(std::move(reasons)) {}

  std::vector<std::exception_ptr> errors;
};

namespace detail {

template <class T>
inline constexpr bool kIsCopyable<Settled<T>> = kIsCopyable<Stored<T>>;

template <class T>
using Inputs = std::vector<Ref<StateOf<T>>>;

/// `decide` sees each input as it settles, and may settle the result. If it never does, `finish`
/// gets all of them.
template <class Result, class T, class Decide, class Finish>
Promise<Result> gather(LoopBase& loop, std::span<const Promise<T>> inputs, Decide decide,
                       Finish finish) {
  struct Tally {
    Ref<StateOf<Result>> result;
    Inputs<T> settled;
    std::size_t missing;
  };
  Context& context = loop.context();
  const Shared<Tally> tally(context.pool, StateOf<Result>::make(context), Inputs<T>(inputs.size()),
                            inputs.size());
  if (inputs.empty()) finish(*tally->result, tally->settled);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    inputs[index].state().subscribe([tally, index, decide, finish](StateOf<T>& input) {
      StateOf<Result>& result = *tally->result;
      if (result.pending()) decide(result, input);
      if (!result.pending()) return;
      tally->settled[index] = Ref(&input);
      if (--tally->missing == 0) finish(result, tally->settled);
    });
  }
  return Promise<Result>(tally->result);
}

/// Fulfils the result with an entry for each input, or takes none of their values.
template <class Entry, class T, class MakeEntry>
void fulfill_with_entries(StateOf<std::vector<Entry>>& result, const Inputs<T>& inputs,
                          MakeEntry entry_for) {
  resolve_with_result(result, [&] {
    for (const auto& input : inputs) {
      if (!input->rejected()) input->held().require_there();
    }
    std::vector<Entry> entries;
    entries.reserve(inputs.size());
    for (const auto& input : inputs) entries.push_back(entry_for(*input));
    return entries;
  });
}

}  // namespace detail

template <class T>
Promise<std::vector<detail::Stored<T>>> all(LoopBase& loop, std::span<const Promise<T>> inputs) {
  return detail::gather<std::vector<detail::Stored<T>>>(
      loop, inputs,
      [](auto& result, auto& input) {
        if (input.rejected()) result.reject(input.error());
      },
      [](auto& result, const detail::Inputs<T>& settled) {
        detail::fulfill_with_entries(result, settled,
                                     [](auto& input) { return input.held().get(true); });
      });
}

template <class T>
Promise<std::vector<Settled<T>>> all_settled(LoopBase& loop, std::span<const Promise<T>> inputs) {
  return detail::gather<std::vector<Settled<T>>>(
      loop, inputs, [](auto& /*result*/, auto& /*input*/) {},
      [](auto& result, const detail::Inputs<T>& settled) {
        detail::fulfill_with_entries(result, settled, [](auto& input) {
          return input.rejected() ? Settled<T>{std::nullopt, input.error()}
                                  : Settled<T>{input.held().get(true), nullptr};
        });
      });
}

template <class T>
Promise<T> any(LoopBase& loop, std::span<const Promise<T>> inputs) {
  return detail::gather<T>(
      loop, inputs,
      [](auto& result, auto& input) {
        if (!input.rejected()) result.settle_as(input);
      },
      [](auto& result, const detail::Inputs<T>& settled) {
        std::vector<std::exception_ptr> errors;
        errors.reserve(settled.size());
        for (const auto& input : settled) errors.push_back(input->error());
        result.reject(std::make_exception_ptr(AggregateError(std::move(errors))));
      });
}

template <class T>
Promise<T> race(LoopBase& loop, std::span<const Promise<T>> inputs) {
  return detail::gather<T>(
      loop, inputs, [](auto& result, auto& input) { result.settle_as(input); },
      [](auto& /*result*/, const detail::Inputs<T>& /*none*/) {});
}

// A span cannot be deduced from a vector or a braced list.
#define LOOPCHECK_FOR_LISTS(combinator)                                       \
  template <class T>                                                          \
  auto combinator(LoopBase& loop, const std::vector<Promise<T>>& inputs) {    \
    return combinator(loop, std::span<const Promise<T>>(inputs));             \
  }                                                                           \
  template <class T>                                                          \
  auto combinator(LoopBase& loop, std::initializer_list<Promise<T>> inputs) { \
    return combinator(loop, std::span<const Promise<T>>(inputs));             \
  }
LOOPCHECK_FOR_LISTS(all)
LOOPCHECK_FOR_LISTS(all_settled)
LOOPCHECK_FOR_LISTS(any)
LOOPCHECK_FOR_LISTS(race)
#undef LOOPCHECK_FOR_LISTS

}  // namespace loopcheck
