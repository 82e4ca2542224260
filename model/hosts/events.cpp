#include "model/hosts/events.hpp"

#include <ranges>

#include "model/hosts/abort.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

bool option(Runtime& runtime, Value options, Symbol name) {
  return !options.is_primitive() && is_truthy(get(runtime, options, name));
}

bool capture_option(const Call& call) {
  return call[2].is_primitive() ? is_truthy(call[2])
                                : option(runtime_of(call), call[2], "capture"_name);
}

/// The link to the first listener that matches, or the link at the end of the list.
template <class Matches>
Listener*& link_to(Runtime& runtime, EventTarget& target, Matches matches) {
  Listener** link = &target.first;
  for (; *link != nullptr && !matches(**link); link = &(*link)->next) runtime.budget.spend_steps(1);
  return *link;
}

Listener*& link_to_equal(Runtime& runtime, EventTarget& target, const Listener& wanted) {
  return link_to(runtime, target, [&](const Listener& listener) {
    return listener.type == wanted.type && listener.capture == wanted.capture &&
           listener.is_handler == wanted.is_handler &&
           (wanted.is_handler || strictly_equal(runtime, listener.callback, wanted.callback));
  });
}

void unlink(Runtime& runtime, EventTarget& target, Listener*& link) {
  if (link == nullptr) return;
  Listener& listener = *link;
  listener.removed = true;
  link = listener.next;
  runtime.recorder.unlisten(listener.label);
  if (target.on_listeners_changed != nullptr)
    target.on_listeners_changed(runtime, target, listener);
}

Listener handler_for(const Call& call) {
  return {.type = call.realm.symbols.intern(call.callee.member->text.substr(2)),
          .callback = call[0],
          .is_handler = true};
}

void prevent_default(Runtime& runtime, DomEvent& event) {
  if (event.cancelable) event.define(runtime.heap, "defaultPrevented"_name, true);
}

Value property_of(const DomEvent& event, Symbol name) {
  const Property* property = event.entry(name);
  return property == nullptr ? Value() : property->value;
}

void call_in_browser(Runtime& runtime, EventTarget& target, const Listener& listener,
                     DomEvent& event) {
  const bool is_onerror =
      listener.is_handler && listener.type == "error"_name && &target == runtime.global;
  const Value result =
      is_onerror ? runtime.invoke(listener.callback, &target,
                                  {property_of(event, "message"_name), runtime.string(""_name), 0.0,
                                   0.0, property_of(event, "error"_name)})
                 : runtime.invoke(listener.callback, &target, {&event});
  if (listener.is_handler && result.is(Value::Type::Boolean) && result.boolean() == is_onerror)
    prevent_default(runtime, event);
}

Completion rethrow(const Call& call) {
  rethrow_in_a_tick(runtime_of(call), call[0]);
  return {};
}

void call_in_node(Runtime& runtime, EventTarget& target, const Listener& listener,
                  DomEvent& event) {
  const Value argument = listener.takes_data && event.name == "message"_name
                             ? property_of(event, "data"_name)
                             : &event;
  Completion result = runtime.machine.call(listener.callback, &target, {argument});
  if (!result.threw && !result.value.is_primitive()) {
    result = attempt([&, returned = result.value] {
      if (!is_callable(get(runtime, returned, "then"_name))) return Value();
      return value_of(runtime.promises.invoke_then(returned, {}, runtime.new_native(rethrow),
                                                   Rule::ReactionOrder));
    });
  }
  if (result.threw) rethrow_in_a_tick(runtime, result.value);
}

// DOM, "inner invoke".
/// Without `capturing`, it runs the listeners of both phases.
void run_dom_listeners(Runtime& runtime, EventTarget& target, DomEvent& event,
                       std::optional<bool> capturing) {
  if (event.stopped) return;
  event.define(runtime.heap, "currentTarget"_name, &target);
  const std::uint32_t snapshot = runtime.host.listener_count;
  for (Listener* listener = target.first; listener != nullptr && !event.stopped_immediately;
       listener = listener->next) {
    runtime.budget.spend_steps(1);
    if (listener->type != event.name || capturing == !listener->capture || listener->removed)
      continue;
    if (listener->serial > snapshot) {
      runtime.cite(Rule::ListenerSnapshot);
      continue;
    }
    if (listener->once) unlink(runtime, target, link_to_equal(runtime, target, *listener));
    (runtime.profile == Profile::Node ? call_in_node : call_in_browser)(runtime, target, *listener,
                                                                        event);
  }
}

// Node takes no snapshot: it only notes which listener is next before it calls one.
void run_node_listeners(Runtime& runtime, EventTarget& target, DomEvent& event) {
  event.define(runtime.heap, "currentTarget"_name, &target);
  const auto next_from = [&](Listener* listener) {
    for (; listener != nullptr && listener->type != event.name; listener = listener->next)
      runtime.budget.spend_steps(1);
    return listener;
  };
  for (Listener* next = next_from(target.first); next != nullptr;) {
    const Listener& listener = *std::exchange(next, next_from(next->next));
    if (listener.removed || (event.stopped_immediately && !listener.is_internal)) continue;
    if (listener.once) unlink(runtime, target, link_to_equal(runtime, target, listener));
    call_in_node(runtime, target, listener, event);
  }
}

Completion add_event_listener(const Call& call) {
  Runtime& runtime = runtime_of(call);
  require_arguments(call, 2);
  if (call[2].is_primitive() && !call[2].is_nullish() && !call[2].is(Value::Type::Boolean) &&
      runtime.profile == Profile::Node)
    runtime.refuse("a number or string as a listener's options",
                   "Node throws; pass a boolean or an object");
  if (call[1].is_nullish()) return {};
  if (!call[1].is_primitive() && !is_callable(call[1]))
    runtime.refuse("an object as a listener", "pass a function");
  EventTarget& target = target_of(call);
  const Listener listener{.type = runtime.intern(to_string(runtime, call[0])),
                          .callback = require_callable(runtime, call[1]),
                          .capture = capture_option(call),
                          .once = option(runtime, call[2], "once"_name)};
  AbortSignal* signal = signal_option(runtime, call[2]);
  if (signal != nullptr && signal->is_aborted) return {};
  add_listener(runtime, target, listener);
  if (signal == nullptr) return {};
  const std::array<Value, 4> parts{&target, listener.type, listener.callback, listener.capture};
  const NativeFunction remove = [](const Call& abort) {
    const Array& kept = *as<Array>(abort.callee.value);
    remove_listener(runtime_of(abort), *as<EventTarget>(kept.at(0)), kept.at(1).symbol(),
                    kept.at(2), kept.at(3).boolean());
    return Completion{};
  };
  on_abort(runtime, *signal, runtime.new_native(remove, runtime.new_array(parts)));
  return {};
}

Completion remove_event_listener(const Call& call) {
  require_arguments(call, 2);
  remove_listener(runtime_of(call), target_of(call),
                  runtime_of(call).intern(to_string(runtime_of(call), call[0])), call[1],
                  capture_option(call));
  return {};
}

Completion dispatch_event(const Call& call) {
  auto* event = as<DomEvent>(call[0]);
  if (event == nullptr) runtime_of(call).raise("TypeError"_name, "dispatchEvent needs an Event");
  if (event->dispatching)
    runtime_of(call).refuse("dispatching an event that is being dispatched", "make a new Event");
  dispatch(runtime_of(call), target_of(call), *event);
  return {!event->default_prevented()};
}

Completion construct_event(const Call& call) {
  require_new(call);
  require_arguments(call, 1);
  Runtime& runtime = runtime_of(call);
  if (call[1].is_primitive() && !call[1].is_nullish())
    runtime.refuse("an event's options that are not an object", "engines throw; pass an object");
  auto* event = runtime.heap.make<DomEvent>(runtime, runtime.intern(to_string(runtime, call[0])),
                                            option(runtime, call[1], "bubbles"_name),
                                            option(runtime, call[1], "cancelable"_name));
  event->prototype = prototype_for(call);
  if (call.name() == "CustomEvent"_name) {
    const Value detail = call[1].is_primitive() ? Value() : get(runtime, call[1], "detail"_name);
    event->define(runtime.heap, "detail"_name, detail.is_undefined() ? Value::null() : detail);
  }
  return {event};
}

Completion control_event(const Call& call) {
  auto& event = receiver<DomEvent>(call);
  const Symbol method = call.name();
  if (method == "preventDefault"_name) {
    prevent_default(runtime_of(call), event);
  } else {
    event.stopped = true;
    event.stopped_immediately |= method == "stopImmediatePropagation"_name;
  }
  return {};
}

const Blueprint& event_prototype();

const Blueprint& event_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype).function("Event", 1, construct_event, event_prototype).closed();
  return blueprint;
}

const Blueprint& event_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .intrinsic("constructor", event_constructor)
          .methods("preventDefault stopPropagation stopImmediatePropagation", 0, control_event)
          .lacks(
              "AT_TARGET BUBBLING_PHASE CAPTURING_PHASE NONE cancelBubble composed composedPath "
              "eventPhase initEvent isTrusted returnValue srcElement timeStamp")
          .opaque();
  return blueprint;
}

/// Of the events that the host makes, which have members for their kind.
const Blueprint& host_event_prototype() {
  static const Blueprint blueprint = Blueprint(event_prototype).closed("an event");
  return blueprint;
}

const Blueprint& custom_event_prototype() {
  static const Blueprint blueprint =
      Blueprint(event_prototype).lacks("constructor initCustomEvent");
  return blueprint;
}

const Blueprint& custom_event_constructor() {
  static const Blueprint blueprint =
      Blueprint(event_constructor)
          .function("CustomEvent", 1, construct_event, custom_event_prototype);
  return blueprint;
}

Blueprint& add_listener_methods(Blueprint& members) {
  return members.method("addEventListener", 2, add_event_listener)
      .method("removeEventListener", 2, remove_event_listener)
      .method("dispatchEvent", 1, dispatch_event);
}

}  // namespace

bool EventTarget::listens_for(Symbol event) const {
  const Listener* listener = first;
  while (listener != nullptr && listener->type != event) listener = listener->next;
  return listener != nullptr;
}

DomEvent::DomEvent(Runtime& runtime, Symbol event_type, bool does_bubble, bool is_cancelable)
    : Object(&runtime.intrinsic(host_event_prototype), kBrand),
      name(event_type),
      bubbles(does_bubble),
      cancelable(is_cancelable) {
  define(runtime.heap, "type"_name, runtime.string(name));
  define(runtime.heap, "bubbles"_name, bubbles);
  define(runtime.heap, "cancelable"_name, cancelable);
  define(runtime.heap, "currentTarget"_name, Value::null());
  define(runtime.heap, "defaultPrevented"_name, false);
  define(runtime.heap, "target"_name, Value::null());
}

bool DomEvent::default_prevented() const {
  return property_of(*this, "defaultPrevented"_name).boolean();
}

EventTarget& window_of(Runtime& runtime) { return *as<EventTarget>(runtime.global); }

EventTarget& target_of(const Call& call) {
  return call.self.is_undefined() && runtime_of(call).profile == Profile::Browser
             ? window_of(runtime_of(call))
             : receiver<EventTarget>(call);
}

void add_listener(Runtime& runtime, EventTarget& target, const Listener& listener) {
  Listener*& link = link_to_equal(runtime, target, listener);
  if (link != nullptr) {
    link->callback = listener.callback;
    return;
  }
  if (runtime.profile == Profile::Browser) check_page_event(runtime, target, listener.type);
  link = runtime.heap.make<Listener>(listener);
  link->serial = ++runtime.host.listener_count;
  link->label = runtime.recorder.listen(target.name, listener.type);
  if (target.on_listeners_changed != nullptr) target.on_listeners_changed(runtime, target, *link);
}

void remove_listener(Runtime& runtime, EventTarget& target, Symbol type, Value callback,
                     bool capture) {
  unlink(runtime, target,
         link_to_equal(runtime, target, {.type = type, .callback = callback, .capture = capture}));
}

Completion get_handler(const Call& call) {
  const Listener* handler = link_to_equal(runtime_of(call), target_of(call), handler_for(call));
  return {handler == nullptr ? Value::null() : handler->callback};
}

Completion set_handler(const Call& call) {
  Runtime& runtime = runtime_of(call);
  EventTarget& target = target_of(call);
  const Listener handler = handler_for(call);
  if (is_callable(call[0])) {
    add_listener(runtime, target, handler);
  } else {
    unlink(runtime, target, link_to_equal(runtime, target, handler));
  }
  return {};
}

void dispatch(Runtime& runtime, EventTarget& target, DomEvent& event) {
  event.dispatching = true;
  event.define(runtime.heap, "target"_name, &target);
  const bool ways_differ =
      target.first != nullptr && (target.first->next != nullptr || target.first->capture);
  Dispatch way = Dispatch::AsTheDom;
  if (runtime.profile == Profile::Node)
    way = ways_differ ? runtime.scheduler_as<NodeTaskScheduler>().way_to_dispatch()
                      : Dispatch::AsNode;
  if (way == Dispatch::AsNode) {
    if (ways_differ) runtime.cite(Rule::NodeListenerList);
    run_node_listeners(runtime, target, event);
  } else if (way == Dispatch::SnapshotWithoutCapture) {
    run_dom_listeners(runtime, target, event, std::nullopt);
    event.stopped = event.stopped_immediately = false;
  } else {
    std::vector<EventTarget*> path;
    for (EventTarget* step = &target; step != nullptr; step = step->parent) path.push_back(step);
    runtime.budget.spend_steps(10 * path.size());
    for (EventTarget* step : path | std::views::reverse)
      run_dom_listeners(runtime, *step, event, true);
    if (!event.bubbles) path.resize(1);
    for (EventTarget* step : path) run_dom_listeners(runtime, *step, event, false);
    event.stopped = event.stopped_immediately = false;
  }
  event.define(runtime.heap, "currentTarget"_name, Value::null());
  event.dispatching = false;
}

void fire_event(Runtime& runtime, EventTarget& target, Symbol type, bool bubbles) {
  dispatch(runtime, target, *runtime.heap.make<DomEvent>(runtime, type, bubbles));
}

const Blueprint& event_target_constructor() {
  const NativeFunction construct = [](const Call& call) {
    require_new(call);
    return Completion{call.realm.heap.make<EventTarget>(prototype_for(call), "EventTarget")};
  };
  static const Blueprint blueprint =
      Blueprint(function_prototype).function("EventTarget", 0, construct, event_target_prototype);
  return blueprint;
}

const Blueprint& event_target_prototype() {
  static const Blueprint blueprint =
      add_listener_methods(
          Blueprint(object_prototype).intrinsic("constructor", event_target_constructor))
          .lacks("when")
          .opaque();
  return blueprint;
}

void add_event_globals(Blueprint& global) {
  global.only_in(kInBothHosts.bits())
      .intrinsic("Event", event_constructor)
      .intrinsic("CustomEvent", custom_event_constructor)
      .intrinsic("EventTarget", event_target_constructor);
  add_listener_methods(global.only_in(kInBrowser.bits()));
}

}  // namespace loopcheck
