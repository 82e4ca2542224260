#pragma once

#include <loopcheck/loop.hpp>
#include <loopcheck/promise.hpp>
#include <optional>

// As in JavaScript, each input gets one reaction, and the result settles inside the deciding
// input's job. An input of Promise<void> gives a std::monostate.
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

/// `take` turns a settled input into its entry, or settles the result itself and returns nothing.
/// Once there is an entry for every input, `finish` gets them.
template <class Result, class Item, class T, class Take, class Finish>
Promise<Result> gather(LoopBase& loop, const std::vector<Promise<T>>& inputs, Take take,
                       Finish finish) {
  struct Tally {
    Resolver<Result> resolver;
    std::vector<std::optional<Item>> entries;
    std::size_t missing;
  };
  PromiseWithResolver<Result> result = make_promise<Result>(loop);
  if (inputs.empty()) finish(result.resolver, std::vector<Item>());
  const auto tally = std::make_shared<Tally>(
      Tally{result.resolver, std::vector<std::optional<Item>>(inputs.size()), inputs.size()});
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    inputs[index].state().subscribe([tally, index, take, finish](auto& input) {
      tally->entries[index] = take(tally->resolver, input);
      if (!tally->entries[index] || --tally->missing > 0) return;
      std::vector<Item> entries;
      for (std::optional<Item>& entry : tally->entries) {
        if (entry) entries.push_back(std::move(*entry));
      }
      finish(tally->resolver, std::move(entries));
    });
  }
  return result.promise;
}

inline constexpr auto kResolveWithEntries = [](const auto& resolver, auto entries) {
  resolver.resolve(std::move(entries));
};

}  // namespace detail

template <class T>
Promise<std::vector<detail::Stored<T>>> all(LoopBase& loop, const std::vector<Promise<T>>& inputs) {
  using Item = detail::Stored<T>;
  const auto take = [](const auto& resolver, auto& input) -> std::optional<Item> {
    if (!input.rejected()) return input.value();
    resolver.reject(input.error());
    return std::nullopt;
  };
  return detail::gather<std::vector<Item>, Item>(loop, inputs, take, detail::kResolveWithEntries);
}

template <class T>
Promise<std::vector<Settled<T>>> all_settled(LoopBase& loop,
                                             const std::vector<Promise<T>>& inputs) {
  const auto take = [](const auto& /*resolver*/, auto& input) -> std::optional<Settled<T>> {
    return input.rejected() ? Settled<T>{std::nullopt, input.error()}
                            : Settled<T>{input.value(), nullptr};
  };
  return detail::gather<std::vector<Settled<T>>, Settled<T>>(loop, inputs, take,
                                                             detail::kResolveWithEntries);
}

template <class T>
Promise<T> any(LoopBase& loop, const std::vector<Promise<T>>& inputs) {
  const auto take = [](const auto& resolver, auto& input) -> std::optional<std::exception_ptr> {
    if (input.rejected()) return input.error();
    resolver.resolve(input.value());
    return std::nullopt;
  };
  return detail::gather<T, std::exception_ptr>(
      loop, inputs, take, [](const auto& resolver, auto errors) {
        resolver.reject(std::make_exception_ptr(AggregateError(std::move(errors))));
      });
}

template <class T>
Promise<T> race(LoopBase& loop, const std::vector<Promise<T>>& inputs) {
  PromiseWithResolver<T> result = make_promise<T>(loop);
  for (const Promise<T>& input : inputs) {
    input.state().subscribe([resolver = result.resolver](auto& source) {
      resolver.claim([&](auto& target) { target.settle_as(source); });
    });
  }
  return result.promise;
}

inline Promise<> sleep_for(Loop& loop, std::chrono::milliseconds delay) {
  PromiseWithResolver<> result = make_promise(loop);
  loop.set_timeout(delay, [resolver = result.resolver] { resolver.resolve(); });
  return result.promise;
}

}  // namespace loopcheck
