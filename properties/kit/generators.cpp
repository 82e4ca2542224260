#include "properties/kit/generators.hpp"

#include "model/case_file.hpp"
#include "model/syntax/print.hpp"
#include "properties/shrink.hpp"

namespace loopcheck {

rc::Gen<TestCase> test_cases(const GeneratorOptions& options) {
  return [options](const rc::Random& random, int /*size*/) {
    return rc::shrinkable::shrinkRecur(
        generate(rc::Random(random).next(), 0, options), [](const TestCase& test) {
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
