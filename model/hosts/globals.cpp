// The global object, and what all of its APIs share.
#include "model/hosts/runtime.hpp"
#include "model/text.hpp"
#include "model/vm/inspect.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {

const Blueprint& global_members() {
  static const Blueprint blueprint = [] {
    Blueprint global(object_prototype);
    for (const auto add :
         {add_language_globals, add_abort_globals, add_clock_globals, add_console_globals,
          add_cpp_globals, add_dom_globals, add_event_globals, add_module_globals, add_port_globals,
          add_posted_task_globals, add_timer_globals, add_window_globals})
      add(global.only_in(kEveryHost));
    // To assign to one of these does not make a plain variable in every host.
    return global.only_in(kEveryHost)
        .computed("globalThis", get_global_object, kHidden, global_members)
        .lacks(
            "closed event exports frames history length location module name navigator opener "
            "parent status top")
        .closed("the global object");
  }();
  return blueprint;
}

Completion get_global_object(const Call& call) { return {call.realm.global}; }

const Blueprint& record_prototype() {
  static const Blueprint blueprint = Blueprint(object_prototype).closed();
  return blueprint;
}

const Blueprint& contents_prototype() {
  static const Blueprint blueprint = Blueprint(nullptr).closed(
      "the result of simulated I/O", "nothing is read or fetched, so log only that it completed");
  return blueprint;
}

void require_arguments(const Call& call, std::size_t count) {
  if (call.arguments.size() < count)
    call.realm.raise("TypeError"_name,
                     "Not enough arguments to " + to_utf8(call.callee.member->text));
}

void raise_wrong_type(Runtime& runtime, const std::string& message) {
  Error* error = runtime.engine_error("TypeError"_name, message);
  if (runtime.profile == Profile::Node)
    error->define(runtime.heap, "code"_name, runtime.string("ERR_INVALID_ARG_TYPE"));
  runtime.budget.spend_steps(1000);
  throw Thrown{error};
}

Value require_callback(Runtime& runtime, Value value) {
  if (!is_callable(value))
    raise_wrong_type(runtime, describe_thrown(runtime, value) + " is not a function");
  return value;
}

}  // namespace loopcheck
