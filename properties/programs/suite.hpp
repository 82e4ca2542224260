#pragma once

#include <string>
#include <vector>

#include "properties/programs/forms.hpp"
#include "properties/programs/generate.hpp"

namespace loopcheck {

/// A form in a kind of callback. It is the same for every seed.
class FixedProgram {
 public:
  FixedProgram(const Form& form, const Form& place, Profile profile, const Features& features)
      : form_(&form), place_(&place), profile_(profile), features_(features) {}

  std::string name() const;
  TestCase test() const;
  bool needs_own_process() const { return form_->use >= Form::Use::Alone; }
  bool needs_only(const Features& features) const;

 private:
  const Form* form_;
  const Form* place_;
  Profile profile_;
  Features features_;
};

/// Those that the options allow: each form from the script, and then from the other places.
std::vector<FixedProgram> fixed_programs(const GeneratorOptions& options);

/// The programs of a run, by index. Until the fixed ones are used up they take turns with random
/// ones, so that a short run has both.
class Suite {
 public:
  Suite(std::uint64_t seed, const GeneratorOptions& options)
      : seed_(seed), options_(options), fixed_(fixed_programs(options)) {}

  /// Null for a random program.
  const FixedProgram* fixed_at(std::uint64_t index) const {
    return index % 2 == 1 && index / 2 < fixed_.size() ? &fixed_[index / 2] : nullptr;
  }
  TestCase at(std::uint64_t index) const {
    const FixedProgram* fixed = fixed_at(index);
    return fixed != nullptr ? fixed->test() : generate(seed_, index, options_);
  }

 private:
  std::uint64_t seed_;
  GeneratorOptions options_;
  std::vector<FixedProgram> fixed_;
};

}  // namespace loopcheck
