// Date and performance, as far as they tell the time.
#include "model/hosts/runtime.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

struct Date : Object {
  static constexpr Brand kBrand{};
  Date(Object* parent, double time) : Object(parent, kBrand), millis(time) {}

  double millis;
};

Completion date_now(const Call& call) {
  constexpr Millis kEpoch = 1'700'000'000'000;
  const Millis elapsed = runtime_of(call).read_clock() / kMicrosPerMilli;
  return {static_cast<double>(kEpoch + elapsed)};
}

Completion construct_date(const Call& call) {
  if (call.new_target == nullptr || !call.arguments.empty())
    call.realm.refuse("this use of Date", "use `new Date()` or Date.now()");
  return {call.realm.heap.make<Date>(prototype_for(call), date_now(call).value.number())};
}

const Blueprint& date_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .methods("getTime valueOf", 0,
                   [](const Call& call) { return Completion{receiver<Date>(call).millis}; })
          .closed("a Date");
  return blueprint;
}

const Blueprint& date_constructor() {
  static const Blueprint blueprint = Blueprint(function_prototype)
                                         .function("Date", 7, construct_date, date_prototype)
                                         .method("now", 0, date_now)
                                         .lacks("parse UTC");
  return blueprint;
}

const Blueprint& performance_namespace() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .method("now", 0,
                  [](const Call& call) {
                    return Completion{static_cast<double>(runtime_of(call).read_clock()) /
                                      kMicrosPerMilli};
                  })
          .closed("performance");
  return blueprint;
}

}  // namespace

const Blueprint& perf_hooks_module() {
  static const Blueprint blueprint = Blueprint(object_prototype)
                                         .intrinsic("performance", performance_namespace)
                                         .closed("perf_hooks");
  return blueprint;
}

void add_clock_globals(Blueprint& global) {
  global.intrinsic("Date", date_constructor).intrinsic("performance", performance_namespace);
}

}  // namespace loopcheck
