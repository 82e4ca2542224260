#include "engines/races.hpp"

#include <fmt/format.h>

#include <array>

#include "model/syntax/parse.hpp"

namespace loopcheck::engines {
namespace {

using enum Feature;

struct Part {
  Feature needs;
  std::string_view before;
  std::string_view after = {};
};

constexpr std::array kRacers{
    Part{Timeouts, R"(setTimeout(() => console.log("timer"), 0);)"},
    Part{Io, R"(require("fs").stat(__filename, () => console.log("stat"));)"},
    Part{Ports, R"(const channel = new (require("worker_threads").MessageChannel)();
                   channel.port1.on("message", () => { console.log("message"); channel.port1.close(); });
                   channel.port2.postMessage(0);)"}};

constexpr std::array kPlaces{Part{Ticks, ""}, Part{Immediates, "setImmediate(() => {", "});"},
                             Part{Timeouts, "setTimeout(() => {", "}, 0);"},
                             Part{Io, R"(require("fs").stat(__filename, () => {)", "});"}};

constexpr std::string_view kRivals = R"(
  setImmediate(() => console.log("immediate"));
  process.nextTick(() => console.log("tick"));
  Promise.resolve().then().then().then().then(() => console.log("job"));
  const end = Date.now() + 10;
  while (Date.now() < end);)";

}  // namespace

std::vector<TestCase> race_programs(const GeneratorOptions& options) {
  const Features& features = options.features;
  for (const Feature feature : {Immediates, Ticks, Promises, BusyWaits, Timeouts}) {
    if (options.profile != Profile::Node || !features.has(feature)) return {};
  }
  const auto race = [](const Part& place, const Part& racer, Entry entry) {
    return TestCase{
        parse(fmt::format("{}{}{}{}", place.before, racer.before, kRivals, place.after)),
        Profile::Node, entry};
  };
  std::vector<TestCase> programs{race(kPlaces[0], kRacers[0], Entry::Module)};
  for (const Part& place : kPlaces) {
    for (const Part& racer : kRacers) {
      if (features.has(place.needs) && features.has(racer.needs))
        programs.push_back(race(place, racer, Entry::Script));
    }
  }
  return programs;
}

}  // namespace loopcheck::engines
