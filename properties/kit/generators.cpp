#include "properties/kit/generators.hpp"

#include "model/case_file.hpp"
#include "model/syntax/print.hpp"
#include "properties/programs/shrink.hpp"

namespace loopcheck {

rc::Gen<TestCase> test_cases(const GeneratorOptions& options) {
  return [options](const rc::Random& random, int size) {
    // RapidCheck's sizes go from 0 to 100, and average the size that was asked for.
    GeneratorOptions sized = options;
    sized.size = options.size * (25 + 3 * size / 2) / rc::kNominalSize + 1;
    return rc::shrinkable::shrinkRecur(
        generate(rc::Random(random).next(), 0, sized), [](const TestCase& test) {
          return rc::Seq<TestCase>(
              [simpler = Simplifications(test)]() mutable -> rc::Maybe<TestCase> {
                std::optional<TestCase> next = simpler.next();
                if (!next) return rc::Nothing;
                return std::move(*next);
              });
        });
  };
}

std::ostream& operator<<(std::ostream& out, const TestCase& test) {
  return out << write_case("", {.profile = test.profile}, print(test.program));
}

}  // namespace loopcheck
