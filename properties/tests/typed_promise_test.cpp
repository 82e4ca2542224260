// Builds random chains with the typed API and, step for step, as JavaScript for the reference.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <loopcheck/combinators.hpp>
#include <loopcheck/coroutine.hpp>

#include "model/run.hpp"
#include "model/syntax/parse.hpp"
#include "properties/random.hpp"
#include "reference/reference.hpp"

namespace loopcheck {
namespace {

using Number = Promise<int>;

/// A promise expression in both languages. Values are numbers, and so are reasons.
struct Twin {
  std::string source;
  std::function<Number()> make;
};

int reason_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (int reason) {
    return reason;
  } catch (const AggregateError& aggregate) {
    return 1000 + static_cast<int>(aggregate.errors.size());
  }
}

Number await_then_return(Loop& /*loop*/, Number awaited, std::function<void(int)> say,
                         std::function<Number()> next, bool awaits_result) {
  say(co_await awaited);
  if (awaits_result) co_return co_await next();
  co_return next();
}

class Twins {
 public:
  explicit Twins(std::uint64_t seed) : random_(seed, 0) {
    loop.on_unhandled_rejection([](const Rejection& /*ignored*/) {});
  }

  Twin expression(int depth) {
    Twin twin = depth == 0 ? leaf() : start(depth - 1);
    while (depth > 0 && random_.percent(60)) twin = link(twin, expression(depth - 1));
    return twin;
  }

  Twin logged(const Twin& twin) {
    const int id = ++labels_;
    return {
        fmt::format("{0}.then((v) => say({1}, v), (e) => say(-{1}, reason(e)))", twin.source, id),
        [=, this] {
          return twin.make().then(
              [=, this](int value) { return say(id, value); },
              [=, this](const std::exception_ptr& error) { return say(-id, reason_of(error)); });
        }};
  }

  static constexpr std::string_view kPrelude =
      "const say = (id, value) => { console.log(id, value); return value + 1; };\n"
      "const reason = (e) => (e.errors ? 1000 + e.errors.length : e);\n";

  std::vector<std::string> log;
  Loop loop{Clock::Virtual};

 private:
  int say(int id, int value) {
    log.push_back(fmt::format("{} {}", id, value));
    return value + 1;
  }

  Twin leaf() {
    const int id = ++labels_;
    if (random_.percent(25))
      return {fmt::format("Promise.reject({})", id),
              [=, this] { return rejected<int>(loop, std::make_exception_ptr(id)); }};
    return {fmt::format("Promise.resolve({})", id), [=, this] { return resolved(loop, id); }};
  }

  Twin start(int depth) {
    Twin first = expression(depth);
    const int id = ++labels_;
    switch (random_.below(4)) {
      case 0:
        return {fmt::format(
                    "new Promise((ok, no) => queueMicrotask(() => {{ ok({}); no(0); ok(0); }}))",
                    first.source),
                [=, this] {
                  const auto pending = make_promise<int>(loop);
                  loop.queue_microtask([=, resolver = pending.resolver] {
                    resolver.resolve(first.make());
                    resolver.reject(std::make_exception_ptr(0));
                    resolver.resolve(0);
                  });
                  return pending.promise;
                }};
      case 1: {
        const Twin next = expression(depth);
        const bool awaits = random_.percent(50);
        return {fmt::format("(async (p) => {{ say({}, await p); return {}{}; }})({})", id,
                            awaits ? "await " : "", next.source, first.source),
                [=, this] {
                  return await_then_return(
                      loop, first.make(), [=, this](int value) { say(id, value); }, next.make,
                      awaits);
                }};
      }
      case 2: return combinator(depth);
      default: return first;
    }
  }

  Twin combinator(int depth) {
    std::vector<Twin> inputs;
    std::string list;
    for (int count = random_.between(0, 3); count > 0; --count)
      list += inputs.emplace_back(expression(depth)).source + ", ";
    const auto make_inputs = [=] {
      std::vector<Number> promises;
      promises.reserve(inputs.size());
      for (const Twin& input : inputs) promises.push_back(input.make());
      return promises;
    };
    const auto digest = [](const auto& entries, auto number_of) {
      int total = 0;
      for (const auto& entry : entries) total = (2 * total + number_of(entry)) % 997;
      return total;
    };
    switch (random_.below(4)) {
      case 0:
        return {fmt::format("Promise.race([{}])", list),
                [=, this] { return race(loop, make_inputs()); }};
      case 1:
        return {fmt::format("Promise.any([{}])", list),
                [=, this] { return any(loop, make_inputs()); }};
      case 2:
        return {fmt::format(
                    "Promise.all([{}]).then((all) => all.reduce((t, v) => (2 * t + v) % 997, 0))",
                    list),
                [=, this] {
                  return all(loop, make_inputs()).then([=](const auto& values) {
                    return digest(values, std::identity());
                  });
                }};
      default:
        return {fmt::format("Promise.allSettled([{}]).then((all) => all.reduce((t, s) => (2 * t + "
                            "(s.value ?? 3 * reason(s.reason))) % 997, 0))",
                            list),
                [=, this] {
                  return all_settled(loop, make_inputs()).then([=](const auto& results) {
                    return digest(results, [](const Settled<int>& one) {
                      return one.value ? *one.value : 3 * reason_of(one.error);
                    });
                  });
                }};
    }
  }

  Twin link(const Twin& from, const Twin& other) {
    const int id = ++labels_;
    const auto twin = [&](std::string_view method, const auto& attach) {
      return Twin{from.source + fmt::format(fmt::runtime(method), id, other.source),
                  [=] { return attach(from.make()); }};
    };
    switch (random_.below(7)) {
      case 0:
        return twin(".then((v) => (say({}, v), {}))", [=, this](const Number& p) {
          return p.then([=, this](int v) { return say(id, v), other.make(); });
        });
      case 1:
        return twin(".then((v) => {{ throw say({}, v); }})", [=, this](const Number& p) {
          return p.then([=, this](int v) -> int { throw say(id, v); });
        });
      case 2:
        return twin(".catch((e) => say({}, reason(e)))", [=, this](const Number& p) {
          return p.catch_error([=, this](const auto& e) { return say(id, reason_of(e)); });
        });
      case 3:
        return twin(".finally(() => say({}, 0))",
                    [=, this](const Number& p) { return p.finally([=, this] { say(id, 0); }); });
      case 4:
        return twin(".finally(() => (say({}, 0), {}))", [=, this](const Number& p) {
          return p.finally([=, this] { return say(id, 0), other.make(); });
        });
      case 5:
        return twin(".finally(() => {{ throw {}; }})",
                    [=](const Number& p) { return p.finally([=] { throw int{id}; }); });
      default: return logged(from);
    }
  }

  Random random_;
  int labels_ = 0;
};

RC_GTEST_PROP(TypedPromises, CostTheSameJobsAsJavaScripts, (std::uint64_t seed)) {
  Twins twins(seed);
  std::string source(Twins::kPrelude);
  for (int count = 0; count < 4; ++count) {
    const Twin twin = twins.logged(twins.expression(2));
    source += twin.source + ";\n";
    twin.make();
  }
  twins.loop.run();
  RC_LOG() << source;
  const Program program = parse(source);
  RC_ASSERT(twins.log == run_program(compile(program, Entry::Script), Profile::Ecmascript,
                                     reference::make_pinned_scheduler)
                             .trace.logs);
}

}  // namespace
}  // namespace loopcheck
