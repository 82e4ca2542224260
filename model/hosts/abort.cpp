// https://dom.spec.whatwg.org/#aborting-ongoing-activities
#include "model/hosts/abort.hpp"

#include <algorithm>

#include "model/hosts/handles.hpp"
#include "model/vm/iteration.hpp"

namespace loopcheck {
namespace {

struct Controller : Object {
  static constexpr Brand kBrand{};
  Controller(Object* parent, AbortSignal& own) : Object(parent, kBrand), signal(own) {}

  AbortSignal& signal;
};

Value reason_or_default(Runtime& runtime, Value reason) {
  return reason.is_undefined()
             ? new_dom_exception(runtime, "AbortError", "This operation was aborted")
             : reason;
}

// #abortsignal-signal-abort
void signal_abort(Runtime& runtime, AbortSignal& signal, Value reason) {
  std::vector<AbortSignal*> aborted;
  const auto mark = [&](AbortSignal& each) {
    if (std::exchange(each.is_aborted, true)) return;
    each.reason = reason;
    aborted.push_back(&each);
  };
  mark(signal);
  if (aborted.empty()) return;
  runtime.cite(Rule::AbortOrder);
  for (const Value dependent : signal.dependents->items()) mark(*as<AbortSignal>(dependent));
  for (AbortSignal* each : aborted) {
    for (const Value algorithm : each->algorithms->items()) runtime.machine.call(algorithm);
    fire_event(runtime, *each, "abort"_name);
  }
}

AbortSignal& new_signal(const Call& call) {
  return *call.realm.heap.make<AbortSignal>(runtime_of(call), abort_signal_prototype);
}

Completion timeout_signal(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const double delay = call[0].is(Value::Type::Number) ? call[0].number() : -1;
  if (delay < 0 || delay != to_int32(delay))
    runtime.refuse("this timeout", "pass a whole number of milliseconds");
  const Steps steps{.run =
                        [](Runtime& host, const Steps& due) {
                          signal_abort(
                              host, *as<AbortSignal>(due.data),
                              new_dom_exception(host, "TimeoutError",
                                                "The operation was aborted due to timeout"));
                        },
                    .data = &new_signal(call)};
  if (runtime.profile == Profile::Node) {
    set_ref(
        runtime,
        start_timer(runtime, {.subject = 1, .api = "AbortSignal.timeout", .delay = delay}, steps),
        false);
  } else {
    const Work wait{.source = Source::Wait,
                    .rule = Rule::AbortOrder,
                    .api = "AbortSignal.timeout",
                    .delay = delay};
    runtime.scheduler_as<WebScheduler>().run_after(runtime.enqueue(wait, steps),
                                                   static_cast<Millis>(delay));
  }
  return {steps.data};
}

// #create-a-dependent-abort-signal
Completion dependent_signal(const Call& call) {
  Runtime& runtime = runtime_of(call);
  AbortSignal& result = new_signal(call);
  const std::span<const Value> inputs = to_list(runtime, call[0]).items();
  for (const Value input : inputs) {
    const AbortSignal* signal = as<AbortSignal>(input);
    if (signal == nullptr) raise_wrong_type(runtime, "AbortSignal.any needs signals");
    if (signal->is_aborted && !std::exchange(result.is_aborted, true))
      result.reason = signal->reason;
  }
  result.sources = runtime.new_array();
  for (const Value& input : result.is_aborted ? inputs.first(0) : inputs) {
    Array* indirect = as<AbortSignal>(input)->sources;
    for (const Value source : indirect != nullptr ? indirect->items() : std::span(&input, 1)) {
      result.sources->push(source);
      as<AbortSignal>(source)->dependents->push(&result);
    }
  }
  return {&result};
}

const Blueprint& abort_signal_constructor() {
  static const Blueprint blueprint =
      Blueprint(event_target_constructor)
          .function(
              "AbortSignal", 0,
              [](const Call& call) -> Completion {
                call.realm.raise("TypeError"_name, "Illegal constructor");
              },
              abort_signal_prototype)
          .method("abort", 0,
                  [](const Call& call) {
                    AbortSignal& signal = new_signal(call);
                    signal.is_aborted = true;
                    signal.reason = reason_or_default(runtime_of(call), call[0]);
                    return Completion{&signal};
                  })
          .method("timeout", 1, timeout_signal)
          .method("any", 1, dependent_signal);
  return blueprint;
}

const Blueprint& dom_exception_constructor();

const Blueprint& dom_exception_prototype() {
  static const Blueprint blueprint = Blueprint(error_prototype_of("Error"_name))
                                         .intrinsic("constructor", dom_exception_constructor)
                                         .lacks("code")
                                         .opaque();
  return blueprint;
}

Completion construct_dom_exception(const Call& call) {
  require_new(call);
  Realm& realm = call.realm;
  auto* error = realm.heap.make<Error>(prototype_for(call));
  error->define(realm.heap, "message"_name,
                call[0].is_undefined() ? realm.string(""_name) : to_string(realm, call[0]),
                kReadOnly);
  error->define(realm.heap, "name"_name,
                call[1].is_undefined() ? realm.string("Error"_name) : to_string(realm, call[1]),
                kReadOnly);
  return {error};
}

const Blueprint& dom_exception_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .function("DOMException", 0, construct_dom_exception, dom_exception_prototype)
          .closed();
  return blueprint;
}

}  // namespace

AbortSignal::AbortSignal(Runtime& runtime, Intrinsic type)
    : EventTarget(&runtime.intrinsic(type), "signal", kBrand),
      algorithms(runtime.new_array()),
      dependents(runtime.new_array()) {}

Error* new_dom_exception(Runtime& runtime, std::string_view name, const std::string& message) {
  auto* error = runtime.heap.make<Error>(&runtime.intrinsic(dom_exception_prototype));
  error->define(runtime.heap, "name"_name, runtime.string(name), kReadOnly);
  error->define(runtime.heap, "message"_name, runtime.engine_message(message), kReadOnly);
  return error;
}

AbortSignal* signal_option(Runtime& runtime, Value options) {
  const Value signal = options.is_primitive() ? Value() : get(runtime, options, "signal"_name);
  if (!signal.is_undefined() && as<AbortSignal>(signal) == nullptr)
    raise_wrong_type(runtime, "the `signal` option is not an AbortSignal");
  return as<AbortSignal>(signal);
}

// Node has no such list of algorithms, and uses listeners.
void on_abort(Runtime& runtime, AbortSignal& signal, Value function) {
  if (runtime.profile == Profile::Browser) return signal.algorithms->push(function);
  add_listener(runtime, signal,
               {.type = "abort"_name, .callback = function, .once = true, .is_internal = true});
}

Object* new_controller(const Call& call, AbortSignal& signal) {
  require_new(call);
  return call.realm.heap.make<Controller>(prototype_for(call), signal);
}

AbortSignal& signal_of_controller(const Call& call) { return receiver<Controller>(call).signal; }

const Blueprint& abort_signal_prototype() {
  static const Blueprint blueprint =
      Blueprint(event_target_prototype)
          .intrinsic("constructor", abort_signal_constructor)
          .accessor(
              "aborted",
              [](const Call& call) { return Completion{receiver<AbortSignal>(call).is_aborted}; })
          .accessor("reason",
                    [](const Call& call) { return Completion{receiver<AbortSignal>(call).reason}; })
          .accessor("onabort", get_handler, set_handler)
          .method("throwIfAborted", 0, [](const Call& call) {
            return Completion{receiver<AbortSignal>(call).reason,
                              receiver<AbortSignal>(call).is_aborted};
          });
  return blueprint;
}

const Blueprint& abort_controller_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .function(
              "AbortController", 0,
              [](const Call& call) { return Completion{new_controller(call, new_signal(call))}; },
              abort_controller_prototype);
  return blueprint;
}

const Blueprint& abort_controller_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .intrinsic("constructor", abort_controller_constructor)
          .accessor("signal",
                    [](const Call& call) { return Completion{&signal_of_controller(call)}; })
          .method("abort", 0,
                  [](const Call& call) {
                    signal_abort(runtime_of(call), signal_of_controller(call),
                                 reason_or_default(runtime_of(call), call[0]));
                    return Completion{};
                  })
          .opaque();
  return blueprint;
}

void add_abort_globals(Blueprint& global) {
  global.only_in(kInBothHosts.bits())
      .intrinsic("AbortController", abort_controller_constructor)
      .intrinsic("AbortSignal", abort_signal_constructor)
      .intrinsic("DOMException", dom_exception_constructor);
}

}  // namespace loopcheck
