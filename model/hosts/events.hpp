#pragma once

#include "model/hosts/runtime.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {

/// Listeners form a linked list, and a removed one keeps its link, so that a dispatch under way
/// can go on from it.
struct Listener {
  Symbol type;
  Value callback;
  bool capture = false;
  bool once = false;
  /// Set through a property such as `onmessage`.
  bool is_handler = false;
  /// Added by Node's `on`, which passes the message itself in place of an event.
  bool takes_data = false;
  /// A step of the host's own, which the program cannot stop.
  bool is_internal = false;
  bool removed = false;
  std::uint32_t serial = 0;
  std::uint32_t label = 0;
  Listener* next = nullptr;
};

struct EventTarget : Object {
  static constexpr Brand kBrand{};
  EventTarget(Object* parent_prototype, std::string_view description, const Brand& type = kBrand)
      : Object(parent_prototype, type), name(description) {}

  bool listens_for(Symbol event) const;

  std::string_view name;
  EventTarget* parent = nullptr;
  Listener* first = nullptr;
  /// Called when a listener has come or gone.
  void (*on_listeners_changed)(Runtime&, EventTarget&, const Listener&) = nullptr;
};

struct DomEvent : Object {
  static constexpr Brand kBrand{};
  DomEvent(Runtime& runtime, Symbol event_type, bool does_bubble = false,
           bool is_cancelable = false);

  bool default_prevented() const;

  Symbol name;
  bool bubbles;
  bool cancelable;
  bool dispatching = false;
  bool stopped = false;
  bool stopped_immediately = false;
};

const Blueprint& event_target_constructor();
const Blueprint& event_target_prototype();

EventTarget& window_of(Runtime& runtime);
/// The receiver of a listener method; for a bare `addEventListener`, the window.
EventTarget& target_of(const Call& call);

void add_listener(Runtime& runtime, EventTarget& target, const Listener& listener);
void remove_listener(Runtime& runtime, EventTarget& target, Symbol type, Value callback,
                     bool capture);
/// The accessors behind `onclick` and its like.
Completion get_handler(const Call& call);
Completion set_handler(const Call& call);
void dispatch(Runtime& runtime, EventTarget& target, DomEvent& event);
void fire_event(Runtime& runtime, EventTarget& target, Symbol type, bool bubbles = false);

/// Steps that deliver the message in their first argument to the target in their data.
void deliver_message(Runtime& runtime, const Steps& steps);
/// A structured clone, as the one argument of such steps.
std::span<const Value> clone_message(const Call& call);

}  // namespace loopcheck
