// scheduler.postTask and scheduler.yield: https://wicg.github.io/scheduling-apis/
#include <algorithm>

#include "model/hosts/abort.hpp"
#include "model/hosts/handles.hpp"

namespace loopcheck {
namespace {

/// A task's Priority is twice its place here, and a continuation's one more.
constexpr std::array<std::u16string_view, 3> kPriorityNames{u"background", u"user-visible",
                                                            u"user-blocking"};
constexpr Priority kUserVisible = 2;

struct PostedTask : Object {
  static constexpr Brand kBrand{};
  PostedTask() : Object(nullptr, kBrand) {}

  Priority priority() const {
    const Priority of_signal =
        signal == nullptr ? kUserVisible : signal->priority.value_or(kUserVisible);
    return fixed_priority.value_or(of_signal) + (is_continuation() ? 1 : 0);
  }
  bool is_continuation() const { return callback.is_undefined(); }

  Value callback;
  AbortSignal* signal = nullptr;
  std::optional<Priority> fixed_priority;
  ResolverId resolver = 0;
  /// While it waits for its delay or its turn.
  WorkId work = kNoWork;
};

Priority priority_named(Runtime& runtime, Value name) {
  const auto* found = std::ranges::find(kPriorityNames, to_text(runtime, name));
  if (found == kPriorityNames.end())
    runtime.raise("TypeError"_name, "this is not a valid TaskPriority");
  return 2 * static_cast<Priority>(found - kPriorityNames.begin());
}

std::optional<Priority> priority_option(Runtime& runtime, Value options) {
  const Value name = options.is_nullish() ? Value() : get(runtime, options, "priority"_name);
  return name.is_undefined() ? std::nullopt : std::optional(priority_named(runtime, name));
}

void prioritize(Runtime& runtime, const PostedTask& task) {
  runtime.recorder.record(EventKind::Prioritize, task.work, task.priority(), Rule::TaskPriority);
  runtime.scheduler_as<WebScheduler>().post_task(task.work, task.priority());
}

// The result is settled after the callback's own microtasks, which the empty stack lets run.
void run_posted_task(Runtime& runtime, const Steps& steps) {
  PostedTask& task = *as<PostedTask>(steps.data);
  task.work = kNoWork;
  Completion result;
  if (!task.is_continuation()) result = runtime.call_then_clean_up(task.callback);
  runtime.promises.settle(task.resolver, result);
}

void queue_posted_task(Runtime& runtime, const Steps& steps) {
  PostedTask& task = *as<PostedTask>(steps.data);
  task.work =
      runtime.enqueue({.source = Source::Posted,
                       .rule = Rule::TaskPriority,
                       .api = task.is_continuation() ? "scheduler.yield" : "scheduler.postTask"},
                      {.run = run_posted_task, .callback = task.callback, .data = &task});
  prioritize(runtime, task);
}

Completion abort_task(const Call& call) {
  PostedTask& task = *as<PostedTask>(call.callee.value);
  call.realm.promises.settle(task.resolver, {task.signal->reason, true});
  if (task.work != kNoWork) cancel(runtime_of(call), std::exchange(task.work, kNoWork));
  return {};
}

Completion schedule_task(Runtime& runtime, PostedTask& task, double delay) {
  const auto [promise, resolver] = runtime.promises.create(Rule::ReactionOrder);
  task.resolver = resolver;
  if (task.signal != nullptr) {
    if (task.signal->is_aborted) {
      runtime.promises.settle(resolver, {task.signal->reason, true});
      return {promise};
    }
    on_abort(runtime, *task.signal, runtime.new_native(abort_task, &task));
    if (task.signal->priority && !task.fixed_priority) task.signal->posted_tasks->push(&task);
  }
  const Steps queue{.run = queue_posted_task, .data = &task};
  if (delay == 0) {
    queue_posted_task(runtime, queue);
  } else {
    task.work = runtime.enqueue({.source = Source::Wait,
                                 .rule = Rule::TaskPriority,
                                 .subject = 1,
                                 .api = "postTask's delay",
                                 .delay = delay},
                                queue);
    runtime.scheduler_as<WebScheduler>().run_after(task.work, static_cast<Millis>(delay));
  }
  return {promise};
}

Completion post_task(const Call& call) {
  Runtime& runtime = runtime_of(call);
  PostedTask& task = *runtime.heap.make<PostedTask>();
  double delay = 0;
  const Completion read = attempt([&] {
    task.callback = require_callable(runtime, call[0]);
    if (const Value given = call[1].is_nullish() ? Value() : get(runtime, call[1], "delay"_name);
        !given.is_undefined())
      delay = to_number(runtime, given);
    task.fixed_priority = priority_option(runtime, call[1]);
    task.signal = signal_option(runtime, call[1]);
    return Value();
  });
  if (read.threw || delay < 0 || delay != to_int32(delay))
    runtime.refuse("postTask with these arguments",
                   "pass a function, and valid options with a whole delay");
  return schedule_task(runtime, task, delay);
}

// A job has the scheduling state of the work that attached or queued it.
Completion yield_to_scheduler(const Call& call) {
  Runtime& runtime = runtime_of(call);
  WorkId origin = runtime.recorder.current();
  for (; runtime.work(origin).source == Source::Microtask; origin = runtime.work(origin).parent)
    runtime.budget.spend_steps(1);
  PostedTask& task = *runtime.heap.make<PostedTask>();
  if (runtime.work(origin).source == Source::Idle) task.fixed_priority = 0;
  if (runtime.work(origin).source == Source::Posted) {
    const PostedTask& inherited = *as<PostedTask>(runtime.steps_of(origin).data);
    task.signal = inherited.signal;
    task.fixed_priority = inherited.fixed_priority;
  }
  return schedule_task(runtime, task, 0);
}

// #tasksignal-signal-priority-change
Completion set_priority(const Call& call) {
  Runtime& runtime = runtime_of(call);
  AbortSignal& signal = signal_of_controller(call);
  const Priority wanted = priority_named(runtime, call[0]);
  if (!signal.priority) raise_illegal_receiver(runtime);
  if (signal.is_changing_priority)
    return {new_dom_exception(runtime, "NotAllowedError",
                              "Cannot change priority while it is changing"),
            true};
  const Priority previous = std::exchange(*signal.priority, wanted);
  if (previous == wanted) return {};
  for (const Value waiting : signal.posted_tasks->items()) {
    runtime.budget.spend_steps(1);
    const PostedTask& task = *as<PostedTask>(waiting);
    if (task.work != kNoWork && runtime.work(task.work).source == Source::Posted)
      prioritize(runtime, task);
  }
  auto* event = runtime.heap.make<DomEvent>(runtime, "prioritychange"_name);
  event->define(runtime.heap, "previousPriority"_name,
                runtime.heap.string(kPriorityNames[previous / 2]));
  signal.is_changing_priority = true;
  dispatch(runtime, signal, *event);
  signal.is_changing_priority = false;
  return {};
}

const Blueprint& task_signal_prototype() {
  static const Blueprint blueprint =
      Blueprint(abort_signal_prototype)
          .accessor(
              "priority",
              [](const Call& call) {
                return Completion{call.realm.heap.string(
                    kPriorityNames[receiver<AbortSignal>(call).priority.value_or(kUserVisible) /
                                   2])};
              })
          .accessor("onprioritychange", get_handler, set_handler);
  return blueprint;
}

const Blueprint& task_controller_prototype() {
  static const Blueprint blueprint =
      Blueprint(abort_controller_prototype).method("setPriority", 1, set_priority);
  return blueprint;
}

Completion construct_task_controller(const Call& call) {
  Runtime& runtime = runtime_of(call);
  auto* signal = runtime.heap.make<AbortSignal>(runtime, task_signal_prototype);
  signal->priority = priority_option(runtime, call[0]).value_or(kUserVisible);
  signal->posted_tasks = runtime.new_array();
  return {new_controller(call, *signal)};
}

const Blueprint& task_controller_constructor() {
  static const Blueprint blueprint =
      Blueprint(abort_controller_constructor)
          .function("TaskController", 0, construct_task_controller, task_controller_prototype);
  return blueprint;
}

const Blueprint& scheduler_namespace() {
  static const Blueprint blueprint = Blueprint(object_prototype)
                                         .method("postTask", 1, post_task)
                                         .method("yield", 0, yield_to_scheduler)
                                         .closed("scheduler");
  return blueprint;
}

}  // namespace

void add_posted_task_globals(Blueprint& global) {
  global.only_in(kInBrowser.bits())
      .intrinsic("scheduler", scheduler_namespace)
      .intrinsic("TaskController", task_controller_constructor);
}

}  // namespace loopcheck
