// Programs of the cpp profile. They keep to the forms that the C++ API has, and so are few enough
// to be written as text. Parts are joined from braced lists, which are evaluated in order.
#include "properties/programs/cpp_generator.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/syntax/parse.hpp"

namespace loopcheck {
namespace {

using Text = std::string;

Text joined(std::initializer_list<std::string_view> parts) {
  Text text;
  for (const std::string_view part : parts) text += part;
  return text;
}

class CppGenerator {
 public:
  CppGenerator(Random& random, const GeneratorOptions& options)
      : random_(random), fuel_(random.between(options.size / 2, options.size * 3 / 2)) {
    // Each program has its own features, so that one loud bug cannot hide the others.
    for (const FeatureInfo& info : feature_catalogue())
      features_.set(info.feature,
                    random.percent(45 + info.share / 2) && options.features.has(info.feature));
  }

  Text program() {
    Text text;
    if (random_.percent(70))
      text += joined(
          {"cpp.use_real_clock(", std::to_string(random_.pick({1, 1, 250, 700, 4000})), ");\n"});
    if (random_.percent(30)) text += "cpp.drive_by_steps();\n";
    text += "const handles = [];\nlet restarts = 0;\n";
    for (std::size_t tries = 0; fuel_ > 0 && tries < 100; ++tries) text += statement();
    return text;
  }

 private:
  using Form = Text (CppGenerator::*)();
  struct Choice {
    Feature feature;
    Form form;
    std::size_t weight;
  };
  /// The variables that may be used here, by what they hold.
  struct Names {
    std::vector<Text> promises;
    std::vector<Text> resolvers;
    std::vector<Text> sleeps;
  };

  bool has(Feature feature) const { return features_.has(feature); }
  Text number(int least, int most) { return std::to_string(random_.between(least, most)); }
  Text label() { return std::to_string(++labels_); }
  Text handle() { return joined({"handles[", number(0, 4), "]"}); }

  Text one_of(std::span<const Choice> choices, Form otherwise) {
    std::size_t total = 0;
    for (const Choice& choice : choices) total += has(choice.feature) ? choice.weight : 0;
    if (total == 0 || fuel_ <= 0 || depth_ > 4) return (this->*otherwise)();
    std::size_t drawn = random_.below(total);
    const auto chosen = std::ranges::find_if(choices, [&](const Choice& choice) {
      const std::size_t weight = has(choice.feature) ? choice.weight : 0;
      return std::exchange(drawn, drawn - weight) < weight;
    });
    return (this->*chosen->form)();
  }

  Text statement() {
    using enum Feature;
    static constexpr auto kChoices = std::to_array<Choice>({
        {Microtasks, &CppGenerator::microtask, 6},
        {Immediates, &CppGenerator::task, 8},
        {Immediates, &CppGenerator::stop, 1},
        {Ports, &CppGenerator::post, 4},
        {Timeouts, &CppGenerator::timer, 12},
        {Intervals, &CppGenerator::interval, 3},
        {Frames, &CppGenerator::frame, 5},
        {BusyWaits, &CppGenerator::work, 8},
        {Clears, &CppGenerator::cancel, 6},
        {Refresh, &CppGenerator::restart, 8},
        {Unref, &CppGenerator::keep_alive, 3},
        {Bursts, &CppGenerator::burst, 2},
        {TimersPromises, &CppGenerator::declare_sleep, 3},
        {Promises, &CppGenerator::declare_promise, 10},
        {Promises, &CppGenerator::settle, 8},
    });
    return one_of(kChoices, &CppGenerator::log);
  }

  Text log() { return joined({"console.log(", label(), ");\n"}); }
  Text logged(const Text& value) { return joined({"console.log(", label(), ", ", value, ");\n"}); }

  /// `opening` comes first in the block, and `closing` last.
  Text block(const Text& opening, Form closing = nullptr) {
    const Names outer = names_;
    --fuel_;
    ++depth_;
    Text text = "{\n" + opening;
    for (int count = random_.between(0, 3); count > 0 && fuel_ > 0; --count) text += statement();
    if (closing != nullptr) text += (this->*closing)();
    --depth_;
    names_ = outer;
    return text + "}";
  }
  Text maybe_throw() {
    return has(Feature::Throws) && random_.percent(8) ? joined({"throw ", label(), ";\n"}) : "";
  }
  Text callback() { return "() => " + block(log(), &CppGenerator::maybe_throw); }

  Text delay() {
    if (has(Feature::LongDelays) && random_.percent(15)) {
      const std::int64_t boundary = std::int64_t{1} << (6 * random_.between(1, 6));
      return std::to_string(boundary + random_.between(-2, 2));
    }
    return random_.percent(75) ? number(-1, 4) : number(0, 40);
  }
  Text kept(const Text& call) {
    return random_.percent(70) ? joined({handle(), " = ", call, ";\n"}) : call + ";\n";
  }

  Text microtask() { return joined({"queueMicrotask(", callback(), ");\n"}); }
  Text task() { return kept(joined({"cpp.queue_task(", callback(), ")"})); }
  Text post() { return joined({"cpp.post(", callback(), ");\n"}); }
  Text stop() { return joined({"cpp.stop();\n", log()}); }
  Text timer() { return kept(joined({"cpp.set_timeout(", delay(), ", ", callback(), ")"})); }
  Text frame() {
    return kept(joined(
        {"cpp.request_frame((time) => ", block(logged("time"), &CppGenerator::maybe_throw), ")"}));
  }
  Text work() {
    return joined({"cpp.work(", number(1, random_.pick({900, 3000, 3000, 70'000})), ");\n"});
  }
  Text interval() {
    ++depth_;
    const Text ending = joined({log(), "if (runs++ > ", number(0, 1), ") cpp.cancel(interval);\n"});
    Text text =
        joined({"{\nlet runs = 0;\nconst interval = cpp.set_interval(", delay(), ", () => ",
                block(ending, &CppGenerator::maybe_throw), ");\n", handle(), " = interval;\n}\n"});
    --depth_;
    return text;
  }

  Text any_handle() {
    return !names_.sleeps.empty() && random_.percent(40) ? random_.pick(names_.sleeps) + ".timer"
                                                         : handle();
  }
  Text cancel() { return logged(joined({"cpp.cancel(", any_handle(), ")"})); }
  Text restart() {
    return "if (restarts++ < 8) " +
           logged(joined({"cpp.restart(", any_handle(), ", ", delay(), ")"}));
  }
  Text keep_alive() {
    return logged(joined(
        {"cpp.set_keeps_alive(", any_handle(), random_.percent(70) ? ", false)" : ", true)"}));
  }

  /// Enough work to fill the loop's tables, and then changes to some of it.
  Text burst() {
    if (depth_ > 1) return log();
    fuel_ -= 5;
    const Text loop = joined(
        {"for (let i = 0; i < ", number(2, random_.pick({20, 20, 20, 80, 80, 700})), "; i++) "});
    const auto delays = [&] {
      return joined({"(i * ", number(1, 30), ") % ", number(1, random_.pick({5, 200}))});
    };
    const auto some = [&] { return joined({loop, "if (i % ", number(2, 7), " < 1) "}); };
    Text text = joined({loop, "handles[i] = cpp.set_timeout(", delays(), ", () => console.log(",
                        label(), ", i));\n"});
    if (has(Feature::BusyWaits) && random_.percent(50)) text += work();
    if (has(Feature::Refresh) && random_.percent(50))
      text += joined({some(), "cpp.restart(handles[i], ", delays(), ");\n"});
    if (has(Feature::Clears) && random_.percent(50)) text += some() + "cpp.cancel(handles[i]);\n";
    return text;
  }

  Text declare(std::vector<Text>& names, std::string_view prefix, const Text& value) {
    names.push_back(joined({prefix, label()}));
    return joined({"const ", names.back(), " = ", value, ";\n"});
  }
  Text declare_sleep() {
    return declare(names_.sleeps, "sleep", joined({"cpp.start_sleep(", delay(), ")"}));
  }
  Text declare_promise() { return declare(names_.promises, "promise", chain()); }
  Text settle() {
    if (names_.resolvers.empty() || random_.percent(20))
      return declare(names_.resolvers, "pending", "Promise.withResolvers()");
    const Text pending = random_.pick(names_.resolvers);
    if (has(Feature::Rejections) && random_.percent(25))
      return joined({pending, ".reject(", label(), ");\n"});
    return joined({pending, ".resolve(", random_.percent(40) ? promise() : label(), ");\n"});
  }

  /// What a handler or an async function ends with.
  Text result() {
    switch (random_.below(6)) {
      case 0:
      case 1: return joined({"return ", promise(), ";\n"});
      case 2: return has(Feature::Rejections) ? joined({"throw ", label(), ";\n"}) : "";
      case 3: return "";
      default: return joined({"return ", label(), ";\n"});
    }
  }
  Text handler() { return "(value) => " + block(logged("cpp.text(value)"), &CppGenerator::result); }

  Text chain() {
    Text text = promise();
    for (int links = random_.between(1, 3); links > 0; --links) {
      const std::size_t form = random_.below(6);
      if (form == 0 && has(Feature::Finally)) {
        text += joined({".finally(() => ", block(log(), &CppGenerator::result), ")"});
      } else if (form == 1) {
        text += joined({".catch(", handler(), ")"});
      } else {
        text += joined({".then(", handler(), form == 2 ? ", " + handler() : "", ")"});
      }
    }
    return text;
  }

  Text promise() {
    using enum Feature;
    static constexpr auto kChoices = std::to_array<Choice>({
        {Promises, &CppGenerator::plain_promise, 12},
        {Promises, &CppGenerator::chain, 2},
        {Async, &CppGenerator::async_call, 5},
        {Combinators, &CppGenerator::combinator, 4},
        {TimersPromises, &CppGenerator::after_sleep, 3},
        {TimersPromises, &CppGenerator::with_timeout, 2},
    });
    ++depth_;
    Text text = one_of(kChoices, &CppGenerator::plain_promise);
    --depth_;
    return text;
  }
  Text plain_promise() {
    if (!names_.resolvers.empty() && random_.percent(40))
      return random_.pick(names_.resolvers) + ".promise";
    if (!names_.promises.empty() && random_.percent(30)) return random_.pick(names_.promises);
    return joined(
        {has(Feature::Rejections) && random_.percent(25) ? "Promise.reject(" : "Promise.resolve(",
         label(), ")"});
  }
  Text sleep() {
    return (!names_.sleeps.empty() && random_.percent(60)
                ? random_.pick(names_.sleeps)
                : joined({"cpp.start_sleep(", delay(), ")"})) +
           ".promise";
  }
  Text after_sleep() { return joined({sleep(), ".then(", handler(), ")"}); }
  Text with_timeout() { return joined({"cpp.timeout(", promise(), ", ", delay(), ")"}); }
  Text combinator() {
    const std::string_view name =
        random_.pick<std::string_view>({"all", "allSettled", "any", "race"});
    Text list;
    for (int count = random_.between(0, 4); count > 0; --count) list += promise() + ", ";
    return joined(
        {"Promise.", name, "([", list, "])", name.starts_with("all") ? ".then(cpp.text)" : ""});
  }
  Text awaits_and_result() {
    Text text;
    for (int count = random_.between(0, 3); count > 0; --count) {
      const Text name = "value" + label();
      text += joined({"const ", name, " = await ",
                      has(Feature::TimersPromises) && random_.percent(20) ? sleep() : promise(),
                      ";\n", logged("cpp.text(" + name + ")")});
    }
    return text + (random_.percent(15) ? joined({"return await ", promise(), ";\n"}) : result());
  }
  Text async_call() {
    return joined({"(async () => ", block(log(), &CppGenerator::awaits_and_result), ")()"});
  }

  Random& random_;
  Features features_;
  int fuel_;
  int depth_ = 0;
  int labels_ = 0;
  Names names_;
};

}  // namespace

Program generate_cpp_program(Random& random, const GeneratorOptions& options) {
  return parse(CppGenerator(random, options).program());
}

}  // namespace loopcheck
