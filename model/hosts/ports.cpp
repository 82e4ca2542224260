// MessageChannel and its ports, in both hosts.
#include "model/hosts/events.hpp"
#include "model/hosts/runtime.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {
namespace {

const Blueprint& port_prototype();

struct Port : EventTarget {
  static constexpr Brand kBrand{&EventTarget::kBrand};
  Port(Runtime& runtime, PortId number)
      : EventTarget(&runtime.intrinsic(port_prototype), "port", kBrand), id(number) {}

  PortId id;
  Port* peer = nullptr;
  /// In Node, the work that reports its end.
  WorkId on_close = kNoWork;
  bool listens = false;
  bool started = false;
  bool closed = false;
};

Value clone(Runtime& runtime, Value value, std::size_t depth) {
  if (value.type() < Value::Type::Symbol || value.is(Value::Type::Hole)) return value;
  if (depth > kMaxValueDepth) throw OverBudget{Resource::ValueDepth};
  if (auto* array = as<Array>(value)) {
    Array* copy = runtime.new_array(array->items());
    for (Value& item : copy->items()) item = clone(runtime, item, depth + 1);
    return copy;
  }
  if (value.is_primitive() || value.object()->brand != &Object::kBrand)
    runtime.refuse("posting this value", "post primitives, arrays and plain objects");
  Object* copy = runtime.new_object();
  for (const auto& [key, item] : own_entries(runtime, value)) {
    copy->define(runtime.heap, key, clone(runtime, item, depth + 1));
  }
  return copy;
}

void start(Runtime& runtime, Port& port) {
  if (std::exchange(port.started, true)) return;
  runtime.recorder.record(EventKind::StartPort, runtime.recorder.current(), port.id);
  runtime.scheduler_as<PortScheduler>().start_port(port.id);
}

// A browser's port starts with `onmessage` alone. Node's runs, and keeps the loop alive, for as
// long as it has any message listener.
void follow_listeners(Runtime& runtime, EventTarget& target, const Listener& changed) {
  auto& port = static_cast<Port&>(target);
  if (changed.type != "message"_name) return;
  if (runtime.profile == Profile::Browser) {
    if (changed.is_handler) start(runtime, port);
    return;
  }
  const bool listens = port.listens_for("message"_name);
  if (listens == std::exchange(port.listens, listens)) return;
  runtime.scheduler_as<NodeTaskScheduler>().set_port_ref(port.id, listens);
  if (listens) return start(runtime, port);
  port.started = false;
  runtime.recorder.record(EventKind::StopPort, runtime.recorder.current(), port.id);
  runtime.scheduler_as<NodeTaskScheduler>().stop_port(port.id);
}

void emit_close(Runtime& runtime, const Steps& steps) {
  auto& port = *as<Port>(steps.data);
  port.closed = true;
  fire_event(runtime, port, "close"_name);
}

Completion construct_channel(const Call& call) {
  Runtime& runtime = runtime_of(call);
  require_new(call);
  auto* channel = runtime.heap.make<Object>(prototype_for(call));
  const std::array ports{runtime.heap.make<Port>(runtime, runtime.host.port_count),
                         runtime.heap.make<Port>(runtime, runtime.host.port_count + 1)};
  runtime.host.port_count += 2;
  for (Port* port : ports) {
    port->peer = ports[1 - port->id % 2];
    port->on_listeners_changed = follow_listeners;
    channel->define(runtime.heap, port == ports[0] ? "port1"_name : "port2"_name, port);
    if (runtime.profile != Profile::Node) continue;
    port->on_close = runtime.add_steps({.source = Source::Close,
                                        .rule = Rule::ClosePhase,
                                        .subject = port->id,
                                        .api = "port close"},
                                       {.run = emit_close, .data = port});
    runtime.scheduler_as<NodeTaskScheduler>().open_port(port->id, port->on_close);
  }
  return {channel};
}

Completion post_to_peer(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const auto& port = receiver<Port>(call);
  if (!call[1].is_undefined()) runtime.refuse("a transfer list", "leave it out");
  const std::span<const Value> message = clone_message(call);
  const bool in_node = runtime.profile == Profile::Node;
  // In Node the peer of a closed port can still post, and the scheduler decides what arrives.
  if (port.closed || (port.peer->closed && !in_node)) return {};
  runtime.scheduler_as<PortScheduler>().post_to_port(
      port.peer->id,
      runtime.enqueue({.source = Source::Port,
                       .rule = in_node ? Rule::NodePort : Rule::PortFifo,
                       .subject = port.peer->id,
                       .api = "port message"},
                      {.run = deliver_message, .data = port.peer, .arguments = message}));
  return {};
}

Completion close(const Call& call) {
  Runtime& runtime = runtime_of(call);
  auto& port = receiver<Port>(call);
  if (runtime.profile == Profile::Node && is_callable(call[0])) {
    add_listener(runtime, port, {.type = "close"_name, .callback = call[0], .once = true});
  }
  if (std::exchange(port.closed, true)) return {};
  runtime.recorder.record(EventKind::ClosePort, runtime.recorder.current(), port.id);
  for (const Port* end : {&port, port.peer}) {
    if (end->on_close == kNoWork || runtime.recorder.work(end->on_close).cause) continue;
    runtime.recorder.work(end->on_close).cause = runtime.recorder.current();
    runtime.recorder.work(end->on_close).line = runtime.recorder.last_line();
  }
  runtime.scheduler_as<PortScheduler>().close_port(port.id);
  return {};
}

Completion change_port_listener(const Call& call) {
  Runtime& runtime = runtime_of(call);
  const Symbol method = call.name();
  const Symbol type = runtime.intern(to_string(runtime, call[0]));
  if (method == "off"_name) {
    remove_listener(runtime, receiver<Port>(call), type, call[1], false);
  } else {
    add_listener(runtime, receiver<Port>(call),
                 {.type = type,
                  .callback = require_callable(runtime, call[1]),
                  .once = method == "once"_name,
                  .takes_data = true});
  }
  return {call.self};
}

Completion change_port_ref(const Call& call) {
  runtime_of(call).scheduler_as<NodeTaskScheduler>().set_port_ref(receiver<Port>(call).id,
                                                                  call.name() == "ref"_name);
  return {};
}

const Blueprint& port_prototype() {
  static const Blueprint blueprint = Blueprint(event_target_prototype)
                                         .accessor("onmessage", get_handler, set_handler)
                                         .method("postMessage", 1, post_to_peer)
                                         .method("close", 0, close)
                                         .method("start", 0,
                                                 [](const Call& call) {
                                                   start(runtime_of(call), receiver<Port>(call));
                                                   return Completion{};
                                                 })
                                         .only_in(kInNode.bits())
                                         .methods("on once off", 2, change_port_listener)
                                         .methods("ref unref", 0, change_port_ref)
                                         .closed("a port");
  return blueprint;
}

const Blueprint& channel_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .function("MessageChannel", 0, construct_channel, record_prototype);
  return blueprint;
}

}  // namespace

std::span<const Value> clone_message(const Call& call) {
  require_arguments(call, 1);
  const Value copy = clone(runtime_of(call), call[0], 0);
  return runtime_of(call).heap.copy<Value>({&copy, 1});
}

void deliver_message(Runtime& runtime, const Steps& steps) {
  auto* event = runtime.heap.make<DomEvent>(runtime, "message"_name);
  event->define(runtime.heap, "data"_name, steps.arguments[0]);
  event->define(runtime.heap, "source"_name,
                steps.data.object() == runtime.global ? steps.data : Value::null());
  dispatch(runtime, *static_cast<EventTarget*>(steps.data.object()), *event);
}

const Blueprint& worker_threads_module() {
  static const Blueprint blueprint = Blueprint(object_prototype)
                                         .intrinsic("MessageChannel", channel_constructor)
                                         .closed("worker_threads");
  return blueprint;
}

void add_port_globals(Blueprint& global) {
  global.only_in(kInBothHosts.bits()).intrinsic("MessageChannel", channel_constructor);
}

}  // namespace loopcheck
