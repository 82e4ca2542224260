// Node's `require`, simulated I/O, and the modules that are written in JavaScript.
#include "model/hosts/runtime.hpp"
#include "model/text.hpp"
#include "model/vm/library.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

constexpr std::u16string_view kProgramPath = u"/program.js";

/// No file is opened: the request succeeds, with contents that cannot be looked at.
template <bool TakesCallback>
Completion request_io(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const std::array<Value, 2> results{Value::null(), runtime.new_object(contents_prototype)};
  if (!call[0].is(Value::Type::String))
    runtime.refuse("a path that is not a string", "pass __filename");
  bool sees_errors = true;
  Steps steps;
  Value returned;
  if (TakesCallback) {
    steps = {.callback = require_callback(runtime, call[call.arguments.size() > 2 ? 2 : 1]),
             .arguments = runtime.heap.copy<Value>(results)};
    if (const Closure* callback = as<Closure>(steps.callback))
      sees_errors = callback->code->parameter_count > 0;
  } else {
    const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
    steps = {.callback = runtime.promises.resolve_function(resolver),
             .arguments = runtime.heap.copy<Value>({&results[1], 1})};
    returned = promise;
  }
  if (sees_errors && to_text(runtime, call[0]) != kProgramPath)
    runtime.note_inexact_output("the program reads a file other than its own, which may fail");
  const char* api = call.name() == "stat"_name ? "fs.stat" : "fs.readFile";
  runtime.scheduler_as<TaskScheduler>().queue_task(
      runtime.enqueue({.source = Source::Io, .rule = Rule::IoCompletion, .api = api}, steps),
      Source::Io);
  return {returned};
}

const Blueprint& fs_promises_module() {
  static const Blueprint blueprint = Blueprint(object_prototype)
                                         .methods("readFile stat", 1, request_io<false>)
                                         .closed("fs/promises");
  return blueprint;
}

const Blueprint& fs_module() {
  static const Blueprint blueprint = Blueprint(object_prototype)
                                         .methods("readFile stat", 2, request_io<true>)
                                         .intrinsic("promises", fs_promises_module)
                                         .closed("fs");
  return blueprint;
}

const Library& events_library() {
  static const Library library(
#include "embedded/events.js.inc"
      , node_helpers);
  return library;
}

const Library& assert_library() {
  static const Library library(
#include "embedded/assert.js.inc"
      , node_helpers);
  return library;
}

const Blueprint& modules() {
  static const Blueprint blueprint = Blueprint(nullptr)
                                         .from_library(assert_library, "assert assert/strict")
                                         .from_library(events_library, "events")
                                         .intrinsic("fs", fs_module)
                                         .intrinsic("fs/promises", fs_promises_module)
                                         .intrinsic("perf_hooks", perf_hooks_module)
                                         .intrinsic("process", process_module)
                                         .intrinsic("timers", timers_module)
                                         .intrinsic("timers/promises", timers_promises_module)
                                         .intrinsic("worker_threads", worker_threads_module);
  return blueprint;
}

/// Gives an object members that are refused when they are read.
Completion lack_members(const Call& call) {
  Realm& realm = call.realm;
  const NativeFunction refuse = [](const Call& read) -> Completion {
    read.realm.refuse("`" + to_utf8(to_text(read.realm, read.callee.value)) + "` of this module",
                      kSeeTheManual);
  };
  for (const Value name : call.from(1)) {
    Native* getter = realm.new_native(refuse, name);
    call[0].object()->define(realm.heap, to_key(realm, name),
                             realm.heap.make<Accessor>(getter, getter), kHidden);
  }
  return {};
}

}  // namespace

const Blueprint& node_helpers() {
  static const Blueprint blueprint =
      Blueprint(library_helpers)
          .method("lack", 1, lack_members)
          .method("opaque", 1,
                  [](const Call& call) {
                    static const Blueprint nothing_more = Blueprint(nullptr).opaque();
                    call[0].object()->blueprint = &nothing_more;
                    return Completion{};
                  })
          .method(
              "engineText", 1,
              [](const Call& call) {
                return Completion{call.realm.engine_message(to_utf8(to_text(call.realm, call[0])))};
              })
          .method("requireCallback", 1, [](const Call& call) {
            return Completion{require_callback(runtime_of(call), call[0])};
          });
  return blueprint;
}

Value load_module(Runtime& runtime, std::u16string_view name) {
  const std::u16string bare(name.starts_with(u"node:") ? name.substr(5) : name);
  const std::optional<Property> module =
      own_property(runtime, runtime.intrinsic(modules), runtime.symbols.intern(bare));
  if (module) return module->value;
  std::string known;
  for (const Member& member : modules().members())
    known += (known.empty() ? "use " : ", ") + to_utf8(member.text);
  runtime.refuse("the module `" + to_utf8(bare) + "`", known);
}

void add_module_globals(Blueprint& global) {
  global.only_in(kInNode.bits())
      .intrinsic("process", process_module)
      .computed("global", get_global_object, kHidden, global_members)
      .computed("__filename",
                [](const Call& call) { return Completion{call.realm.heap.string(kProgramPath)}; })
      .method("require", 1, [](const Call& call) {
        return Completion{load_module(runtime_of(call), to_text(call.realm, call[0]))};
      });
}

}  // namespace loopcheck
