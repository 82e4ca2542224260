// MessageChannel and its ports, in both hosts.
#include "model/builtins/events.hpp"
#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"

namespace loopcheck {
namespace {

struct Port : EventTarget {
  static constexpr Class kClass = Class::Port;
  explicit Port(PortId number) : EventTarget(kClass, "port"), id(number) {}

  PortId id;
  Port* peer = nullptr;
  bool listens = false;
  bool started = false;
  bool closed = false;
};

Value clone(Runtime& runtime, Value value, std::size_t depth) {
  if (value.is_primitive() || value.is(Value::Type::Hole)) return value;
  if (depth > kMaxValueDepth) throw OverBudget{Resource::ValueDepth};
  if (auto* array = as<Array>(value)) {
    Array* copy = runtime.new_array(array->items());
    for (Value& item : copy->items()) item = clone(runtime, item, depth + 1);
    return copy;
  }
  if (class_of(value) != Class::Plain)
    runtime.refuse("posting this value", "post primitives, arrays and plain objects");
  Object* copy = runtime.new_object();
  for (const auto& [key, item] : named_entries(runtime, *value.object())) {
    copy->define(runtime.heap, key, clone(runtime, item, depth + 1));
  }
  return copy;
}

void start(Runtime& runtime, Port& port) {
  if (std::exchange(port.started, true)) return;
  runtime.recorder.record(EventKind::StartPort, runtime.recorder.current(), port.id);
  runtime.scheduler->start_port(port.id);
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
  runtime.scheduler->set_port_ref(port.id, listens);
  if (listens) return start(runtime, port);
  port.started = false;
  runtime.recorder.record(EventKind::StopPort, runtime.recorder.current(), port.id);
  runtime.scheduler->stop_port(port.id);
}

void emit_close(Runtime& runtime, const Job& job) {
  auto& port = *as<Port>(job.data);
  port.closed = true;
  dispatch(runtime, port, *runtime.heap.make<DomEvent>(runtime, "close"_name));
}

Completion construct_channel(const Call& call) {
  Runtime& runtime = call.runtime;
  Object* channel = runtime.new_object(Class::Record);
  const std::array ports{runtime.heap.make<Port>(runtime.host.port_count),
                         runtime.heap.make<Port>(runtime.host.port_count + 1)};
  runtime.host.port_count += 2;
  for (Port* port : ports) {
    port->peer = ports[1 - port->id % 2];
    port->on_listeners_changed = follow_listeners;
    channel->define(runtime.heap, port == ports[0] ? "port1"_name : "port2"_name, port);
    if (runtime.profile != Profile::Node) continue;
    runtime.scheduler->open_port(port->id, runtime.add_work({.source = Source::Close,
                                                             .rule = Rule::ClosePhase,
                                                             .subject = port->id,
                                                             .api = "port close"},
                                                            {.steps = emit_close, .data = port}));
  }
  return {channel};
}

Completion post_to_peer(const Call& call) {
  Runtime& runtime = call.runtime;
  const auto& port = receiver<Port>(call);
  if (!call[1].is_undefined()) runtime.refuse("a transfer list", "leave it out");
  const std::span<const Value> message = clone_message(call);
  const bool in_node = runtime.profile == Profile::Node;
  // In Node the peer of a closed port can still post, and the scheduler decides what arrives.
  if (port.closed || (port.peer->closed && !in_node)) return {};
  runtime.scheduler->post_to_port(
      port.peer->id,
      runtime.enqueue({.source = Source::Port,
                       .rule = in_node ? Rule::NodePort : Rule::PortFifo,
                       .subject = port.peer->id,
                       .api = "port message"},
                      {.steps = deliver_message, .data = port.peer, .arguments = message}));
  return {};
}

Completion close(const Call& call) {
  Runtime& runtime = call.runtime;
  auto& port = receiver<Port>(call);
  if (runtime.profile == Profile::Node && is_callable(call[0])) {
    add_listener(runtime, port, {.type = "close"_name, .callback = call[0], .once = true});
  }
  if (std::exchange(port.closed, true)) return {};
  runtime.recorder.record(EventKind::ClosePort, runtime.recorder.current(), port.id);
  runtime.scheduler->close_port(port.id);
  return {};
}

Completion change_port_listener(const Call& call) {
  Runtime& runtime = call.runtime;
  const Symbol method = call.callee.builtin()->name;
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
  call.runtime.scheduler->set_port_ref(receiver<Port>(call).id,
                                       call.callee.builtin()->name == "ref"_name);
  return {};
}

}  // namespace

std::span<const Value> clone_message(const Call& call) {
  require_arguments(call, 1);
  const Value copy = clone(call.runtime, call[0], 0);
  return call.runtime.heap.copy<Value>({&copy, 1});
}

void deliver_message(Runtime& runtime, const Job& job) {
  auto* event = runtime.heap.make<DomEvent>(runtime, "message"_name);
  event->define(runtime.heap, "data"_name, job.arguments[0]);
  event->define(runtime.heap, "source"_name,
                class_of(job.data) == Class::Window ? job.data : Value::null());
  dispatch(runtime, *static_cast<EventTarget*>(job.data.object()), *event);
}

void add_port_builtins(std::vector<Builtin>& all) {
  Members(all, Class::Global, kInBothHosts).constructor("MessageChannel"_name, construct_channel);
  Members(all, Class::WorkerThreads).constructor("MessageChannel"_name, construct_channel);
  Members(all, Class::Port)
      .setter("onmessage"_name, set_handler)
      .function("postMessage"_name, post_to_peer)
      .function("close"_name, close)
      .function("start"_name, [](const Call& call) {
        start(call.runtime, receiver<Port>(call));
        return Completion{};
      });
  Members(all, Class::Port, kInNode)
      .function("on"_name, change_port_listener)
      .function("once"_name, change_port_listener)
      .function("off"_name, change_port_listener)
      .function("ref"_name, change_port_ref)
      .function("unref"_name, change_port_ref);
}

}  // namespace loopcheck
