#include <gtest/gtest.h>

#include "engines/assess.hpp"
#include "properties/campaign/compare.hpp"

namespace loopcheck::engines {
namespace {

// Both schedulers share the interpreter, so only a real engine can show its mistakes.
TEST(RealNode, PrintsWhatWeDoForProgramsWhoseOrderIsFixed) {
  using enum Feature;
  const GeneratorOptions options{
      .profile = Profile::Node,
      .features = {Microtasks, Promises, Async, Thenables, Finally, Combinators, Rejections,
                   Language, Bursts, Relays, Ticks, Immediates}};
  std::vector<Script> sources;
  std::vector<Lines> expected;
  for (std::uint64_t index = 0; sources.size() < 2000; ++index) {
    const TestCase test = generate(1, index, options);
    const loopcheck::Run run = pinned_run(test);
    sources.emplace_back(test);
    expected.push_back(run.trace.lines());
  }
  const std::vector<Observed> observed = find_engine({"node"}).make_runner()->run_batch(sources);
  ASSERT_EQ(observed.size(), sources.size());
  for (std::size_t index = 0; index < sources.size(); ++index)
    ASSERT_EQ(observed[index].lines, expected[index]) << *sources[index].source;
}

}  // namespace
}  // namespace loopcheck::engines
