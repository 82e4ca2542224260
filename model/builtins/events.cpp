#include "model/builtins/events.hpp"

#include <ranges>

#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"

namespace loopcheck {
namespace {

bool option(Runtime& runtime, Value options, Symbol name) {
  return !options.is_primitive() && is_truthy(get(runtime, options, name));
}

bool capture_option(const Call& call) {
  return call[2].is_primitive() ? is_truthy(call[2])
                                : option(call.runtime, call[2], "capture"_name);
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

void prevent_default(Runtime& runtime, DomEvent& event) {
  if (event.cancelable) event.define(runtime.heap, "defaultPrevented"_name, true);
}

Value property_of(const DomEvent& event, Symbol name) {
  const Property* property = event.find(name);
  return property == nullptr ? Value() : property->value;
}

void call_in_browser(Runtime& runtime, EventTarget& target, const Listener& listener,
                     DomEvent& event) {
  const bool is_onerror = listener.is_handler && listener.type == "error"_name;
  const Value result =
      is_onerror ? runtime.invoke(listener.callback, &target,
                                  {property_of(event, "message"_name), runtime.string(""_name), 0.0,
                                   0.0, property_of(event, "error"_name)})
                 : runtime.invoke(listener.callback, &target, {&event});
  if (listener.is_handler && result.is(Value::Type::Boolean) && result.boolean() == is_onerror)
    prevent_default(runtime, event);
}

Completion rethrow(const Call& call) {
  rethrow_in_a_tick(call.runtime, call[0]);
  return {};
}

void call_in_node(Runtime& runtime, EventTarget& target, const Listener& listener,
                  DomEvent& event) {
  const Value argument = listener.takes_data && event.name == "message"_name
                             ? property_of(event, "data"_name)
                             : &event;
  Completion result = runtime.machine.call(listener.callback, &target, {argument});
  if (!result.threw && !result.value.is_primitive() &&
      is_callable(get(runtime, result.value, "then"_name))) {
    result = runtime.promises.invoke_then(
        result.value, {}, runtime.heap.make<NativeClosure>(rethrow, Value()), Rule::ReactionOrder);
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
  for (Listener* next = next_from(target.first); next != nullptr && !event.stopped_immediately;) {
    const Listener& listener = *std::exchange(next, next_from(next->next));
    if (listener.removed) continue;
    if (listener.once) unlink(runtime, target, link_to_equal(runtime, target, listener));
    call_in_node(runtime, target, listener, event);
  }
}

Completion add_event_listener(const Call& call) {
  Runtime& runtime = call.runtime;
  require_arguments(call, 2);
  if (call[1].is_nullish()) return {};
  if (class_of(call[1]) == Class::Plain)
    runtime.refuse("an object as a listener", "pass a function");
  if (option(runtime, call[2], "signal"_name))
    runtime.refuse("the `signal` option", "call removeEventListener");
  add_listener(runtime, target_of(call),
               {.type = runtime.intern(to_string(runtime, call[0])),
                .callback = require_callable(runtime, call[1]),
                .capture = capture_option(call),
                .once = option(runtime, call[2], "once"_name)});
  return {};
}

Completion remove_event_listener(const Call& call) {
  require_arguments(call, 2);
  remove_listener(call.runtime, target_of(call),
                  call.runtime.intern(to_string(call.runtime, call[0])), call[1],
                  capture_option(call));
  return {};
}

Completion dispatch_event(const Call& call) {
  auto* event = as<DomEvent>(call[0]);
  if (event == nullptr) call.runtime.raise("TypeError"_name, "dispatchEvent needs an Event");
  if (event->dispatching)
    call.runtime.refuse("dispatching an event that is being dispatched", "make a new Event");
  dispatch(call.runtime, target_of(call), *event);
  return {!event->default_prevented()};
}

Completion construct_event(const Call& call) {
  require_arguments(call, 1);
  Runtime& runtime = call.runtime;
  auto* event = runtime.heap.make<DomEvent>(runtime, runtime.intern(to_string(runtime, call[0])),
                                            option(runtime, call[1], "bubbles"_name),
                                            option(runtime, call[1], "cancelable"_name));
  if (call.callee.builtin()->name == "CustomEvent"_name) {
    const Value detail = call[1].is_primitive() ? Value() : get(runtime, call[1], "detail"_name);
    event->define(runtime.heap, "detail"_name, detail.is_undefined() ? Value::null() : detail);
  }
  return {event};
}

Completion control_event(const Call& call) {
  auto& event = receiver<DomEvent>(call);
  const Symbol method = call.callee.builtin()->name;
  if (method == "preventDefault"_name) {
    prevent_default(call.runtime, event);
  } else {
    event.stopped = true;
    event.stopped_immediately |= method == "stopImmediatePropagation"_name;
  }
  return {};
}

}  // namespace

bool EventTarget::listens_for(Symbol event) const {
  const Listener* listener = first;
  while (listener != nullptr && listener->type != event) listener = listener->next;
  return listener != nullptr;
}

DomEvent::DomEvent(Runtime& runtime, Symbol event_type, bool does_bubble, bool is_cancelable)
    : Object(kClass), name(event_type), bubbles(does_bubble), cancelable(is_cancelable) {
  define(runtime.heap, "type"_name, runtime.string(name));
  define(runtime.heap, "bubbles"_name, bubbles);
  define(runtime.heap, "defaultPrevented"_name, false);
  define(runtime.heap, "target"_name, Value::null());
}

bool DomEvent::default_prevented() const {
  return property_of(*this, "defaultPrevented"_name).boolean();
}

EventTarget& window_of(Runtime& runtime) {
  if (runtime.host.window == nullptr)
    runtime.host.window = runtime.heap.make<EventTarget>(Class::Window, "window");
  return *runtime.host.window;
}

EventTarget& target_of(const Call& call) {
  if (call.self.is_undefined() && call.runtime.profile == Profile::Browser)
    return window_of(call.runtime);
  if (!is_event_target(class_of(call.self)) || !call.self.is(Value::Type::Object))
    raise_illegal_receiver(call.runtime);
  return *static_cast<EventTarget*>(call.self.object());
}

void add_listener(Runtime& runtime, EventTarget& target, const Listener& listener) {
  Listener*& link = link_to_equal(runtime, target, listener);
  if (link != nullptr) {
    link->callback = listener.callback;
    return;
  }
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

Completion set_handler(const Call& call) {
  Runtime& runtime = call.runtime;
  EventTarget& target = target_of(call);
  const Symbol property = call.callee.builtin()->name;
  const Listener handler{.type = runtime.symbols.intern(runtime.symbols.text(property).substr(2)),
                         .callback = call[0],
                         .is_handler = true};
  target.define(runtime.heap, property, is_callable(call[0]) ? call[0] : Value::null());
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
    way = ways_differ ? runtime.scheduler->way_to_dispatch() : Dispatch::AsNode;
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

void add_event_builtins(std::vector<Builtin>& all) {
  Members(all, Class::Global, kInBothHosts)
      .constructor("Event"_name, construct_event)
      .constructor("CustomEvent"_name, construct_event)
      .constructor("EventTarget"_name, [](const Call& call) {
        return Completion{call.runtime.heap.make<EventTarget>(Class::EventTarget, "EventTarget")};
      });
  for (Members members :
       {Members(all, Class::EventTarget), Members(all, Class::Global, kInBrowser)}) {
    members.function("addEventListener"_name, add_event_listener)
        .function("removeEventListener"_name, remove_event_listener)
        .function("dispatchEvent"_name, dispatch_event);
  }
  for (const Symbol name :
       {"preventDefault"_name, "stopPropagation"_name, "stopImmediatePropagation"_name}) {
    Members(all, Class::Event).function(name, control_event);
  }
}

}  // namespace loopcheck
