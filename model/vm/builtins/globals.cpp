#include <cmath>

#include "model/text.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {

void add_language_globals(Blueprint& global) {
  add_error_constructors(global);
  add_collection_constructors(global);
  global.computed(
            "undefined", [](const Call& /*call*/) { return Completion{}; }, kFixed)
      .computed(
          "NaN", [](const Call& /*call*/) { return Completion{kNaN}; }, kFixed)
      .computed(
          "Infinity", [](const Call& /*call*/) { return Completion{HUGE_VAL}; }, kFixed)
      .method(
          "isNaN", 1,
          [](const Call& call) { return Completion{std::isnan(to_number(call.realm, call[0]))}; })
      .method("isFinite", 1,
              [](const Call& call) {
                return Completion{std::isfinite(to_number(call.realm, call[0]))};
              })
      .from_library(numbers_library, "parseInt")
      .intrinsic("Object", object_constructor)
      .intrinsic("Function", function_constructor)
      .intrinsic("Array", array_constructor)
      .intrinsic("String", string_constructor)
      .intrinsic("Number", number_constructor)
      .intrinsic("Boolean", boolean_constructor)
      .intrinsic("Symbol", symbol_constructor)
      .intrinsic("Promise", promise_constructor)
      .intrinsic("Math", math_namespace)
      .intrinsic("JSON", json_namespace)
      .intrinsic("Reflect", reflect_namespace);
}

}  // namespace loopcheck
