// Just enough of a document to click on and to observe.
#include <algorithm>

#include "model/builtins/events.hpp"
#include "model/runtime/builtins.hpp"
#include "model/runtime/operations.hpp"
#include "model/runtime/runtime.hpp"

namespace loopcheck {

struct Observer : Object {
  static constexpr Class kClass = Class::Observer;
  Observer(ObserverId number, Value function, Array* list)
      : Object(kClass), id(number), callback(function), records(list) {}

  ObserverId id;
  Value callback;
  Array* records;
  /// disconnect ends the registrations made before it by counting up.
  std::uint32_t connection = 0;
  /// Keeps one mutation from being recorded once per ancestor.
  const Object* last_record = nullptr;
};

struct DomNode : EventTarget {
  struct Registration {
    Observer* observer;
    std::uint32_t connection;
    Object* options;
  };

  DomNode(Runtime& runtime, Class of, std::string_view description)
      : EventTarget(of, description),
        attributes(runtime.new_object()),
        text(runtime.string(""_name)),
        children(&runtime.heap),
        registrations(&runtime.heap) {}

  DomNode* parent_node() const {
    return parent != nullptr && parent->type != Class::Window ? static_cast<DomNode*>(parent)
                                                              : nullptr;
  }

  Object* attributes;
  String* text;
  std::pmr::vector<DomNode*> children;
  std::pmr::vector<Registration> registrations;
  bool being_clicked = false;
};

namespace {

DomNode& node_of(Runtime& runtime, Value value) {
  const Class type = class_of(value);
  if (type != Class::Document && type != Class::Element && type != Class::Text) {
    runtime.raise("TypeError"_name, "the value is not of type 'Node'");
  }
  return *static_cast<DomNode*>(value.object());
}

DomNode& own_node(const Call& call) { return node_of(call.runtime, call.self); }

DomNode& document_of(Runtime& runtime) {
  HostState& host = runtime.host;
  if (host.document == nullptr) {
    host.document = runtime.heap.make<DomNode>(runtime, Class::Document, "document");
    host.document->parent = &window_of(runtime);
    host.body = runtime.heap.make<DomNode>(runtime, Class::Element, "body");
    host.body->parent = host.document;
  }
  return *host.document;
}

// DOM, "queue a mutation record".
void record_mutation(Runtime& runtime, DomNode& target, Symbol type,
                     Value attribute = Value::null()) {
  Object* record = runtime.new_object(Class::Record);
  record->define(runtime.heap, "type"_name, runtime.string(type));
  record->define(runtime.heap, "target"_name, &target);
  record->define(runtime.heap, "attributeName"_name, attribute);
  for (DomNode* node = &target; node != nullptr; node = node->parent_node()) {
    runtime.budget.spend_steps(1 + node->registrations.size());
    for (const auto& [observer, connection, options] : node->registrations) {
      const bool reaches = node == &target || options->find("subtree"_name) != nullptr;
      if (connection != observer->connection || !reaches || options->find(type) == nullptr)
        continue;
      if (std::exchange(observer->last_record, record) == record) continue;
      observer->records->push(record);
      runtime.scheduler->observer_got_record(observer->id);
    }
  }
}

Completion observe(const Call& call) {
  Runtime& runtime = call.runtime;
  auto& observer = receiver<Observer>(call);
  DomNode& node = node_of(runtime, call[0]);
  Object* options = runtime.new_object();
  for (const auto& [key, value] : own_entries(runtime, call[1])) {
    if (key != "attributes"_name && key != "characterData"_name && key != "childList"_name &&
        key != "subtree"_name) {
      runtime.refuse("the `" + runtime.utf8(key) + "` option",
                     "use attributes, characterData, childList and subtree");
    }
    if (is_truthy(value)) options->define(runtime.heap, key, true);
  }
  if (options->properties().size() == (options->find("subtree"_name) != nullptr ? 1 : 0)) {
    runtime.raise("TypeError"_name, "observe needs one of attributes, characterData and childList");
  }
  runtime.budget.spend_steps(node.registrations.size());
  std::erase_if(node.registrations, [&](const auto& old) {
    return old.observer == &observer && old.connection != observer.connection;
  });
  const auto existing =
      std::ranges::find(node.registrations, &observer, &DomNode::Registration::observer);
  if (existing != node.registrations.end()) {
    existing->options = options;
  } else {
    node.registrations.push_back({&observer, observer.connection, options});
  }
  return {};
}

Array* take_records(Runtime& runtime, Observer& observer) {
  return std::exchange(observer.records, runtime.new_array());
}

Completion construct_observer(const Call& call) {
  Runtime& runtime = call.runtime;
  std::vector<Observer*>& observers = runtime.host.observers;
  return {observers.emplace_back(
      runtime.heap.make<Observer>(static_cast<ObserverId>(observers.size()),
                                  require_callable(runtime, call[0]), runtime.new_array()))};
}

void write_attribute(const Call& call, Symbol name, Value value) {
  DomNode& node = own_node(call);
  node.attributes->define(call.runtime.heap, name, to_string(call.runtime, value));
  record_mutation(call.runtime, node, "attributes"_name, call.runtime.string(name));
}

Value read_attribute(const Call& call, Symbol name, Value otherwise) {
  const Property* attribute = own_node(call).attributes->find(name);
  return attribute == nullptr ? otherwise : attribute->value;
}

/// HTML's attribute names ignore ASCII case.
Symbol attribute_argument(const Call& call) {
  std::u16string name(to_text(call.runtime, call[0]));
  for (char16_t& unit : name) {
    if (unit >= 'A' && unit <= 'Z') unit += 'a' - 'A';
  }
  return call.runtime.intern(call.runtime.heap.string(name));
}

Symbol reflected_attribute(const Call& call) {
  return call.callee.builtin()->name == "id"_name ? "id"_name : "class"_name;
}

Completion remove_attribute(const Call& call) {
  const Symbol name = attribute_argument(call);
  if (Property* attribute = own_node(call).attributes->find(name)) {
    attribute->value = Value::hole();
    record_mutation(call.runtime, own_node(call), "attributes"_name, call.runtime.string(name));
  }
  return {};
}

DomNode* new_text(Runtime& runtime, Value text) {
  auto* node = runtime.heap.make<DomNode>(runtime, Class::Text, "text");
  node->text = to_string(runtime, text);
  return node;
}

Completion get_text(const Call& call) {
  String* text = call.runtime.string(""_name);
  for (std::vector<const DomNode*> waiting{&own_node(call)}; !waiting.empty();) {
    call.runtime.budget.spend_steps(1);
    const DomNode* node = waiting.back();
    waiting.pop_back();
    text = call.runtime.heap.concatenate(text, node->text);
    waiting.insert(waiting.end(), node->children.rbegin(), node->children.rend());
  }
  return {text};
}

Completion set_text(const Call& call) {
  Runtime& runtime = call.runtime;
  DomNode& node = own_node(call);
  String* text = call[0].is_nullish() ? runtime.string(""_name) : to_string(runtime, call[0]);
  if (node.type == Class::Text) {
    node.text = text;
    record_mutation(runtime, node, "characterData"_name);
  } else if (text->length > 0 || !node.children.empty()) {
    for (DomNode* child : node.children) child->parent = nullptr;
    node.children.clear();
    if (text->length > 0) node.children.emplace_back(new_text(runtime, text))->parent = &node;
    record_mutation(runtime, node, "childList"_name);
  }
  return {};
}

Completion append_child(const Call& call) {
  Runtime& runtime = call.runtime;
  DomNode& parent = own_node(call);
  DomNode& child = node_of(runtime, call[0]);
  bool is_misplaced =
      &child == runtime.host.body || child.type == Class::Document || parent.type != Class::Element;
  for (const DomNode* ancestor = &parent; ancestor != nullptr; ancestor = ancestor->parent_node()) {
    is_misplaced |= ancestor == &child;
  }
  if (is_misplaced)
    runtime.refuse("appending this node here",
                   "append a node of your own to an element outside it");
  if (DomNode* old_parent = child.parent_node()) {
    runtime.budget.spend_steps(old_parent->children.size());
    std::erase(old_parent->children, &child);
    record_mutation(runtime, *old_parent, "childList"_name);
  }
  parent.children.emplace_back(&child)->parent = &parent;
  record_mutation(runtime, parent, "childList"_name);
  return {call[0]};
}

void fire_click(Runtime& runtime, EventTarget& target) {
  dispatch(runtime, target, *runtime.heap.make<DomEvent>(runtime, "click"_name, true, true));
}

Completion click(const Call& call) {
  DomNode& node = own_node(call);
  if (std::exchange(node.being_clicked, true)) return {};
  fire_click(call.runtime, node);
  node.being_clicked = false;
  return {};
}

void deliver_click(Runtime& runtime, const Job& job) {
  const Completion target = runtime.machine.call(job.data);
  if (target.threw || !target.value.is(Value::Type::Object) ||
      !is_event_target(class_of(target.value))) {
    runtime.refuse("a click on something that is not an element",
                   "name body, or a top-level variable that holds an element");
  }
  fire_click(runtime, *static_cast<EventTarget*>(target.value.object()));
}

}  // namespace

void expect_click(Runtime& runtime, Value get_target, double millis) {
  const WorkId work = runtime.enqueue(
      {.source = Source::Input, .rule = Rule::SourceFifo, .api = "user's click", .delay = millis},
      {.steps = deliver_click, .data = get_target});
  runtime.scheduler->expect_input(work, static_cast<Millis>(millis));
}

void notify_observer(Runtime& runtime, ObserverId id) {
  Observer& observer = *runtime.host.observers[id];
  if (observer.records->size() > 0)
    runtime.invoke(observer.callback, &observer, {take_records(runtime, observer), &observer});
}

void add_dom_builtins(std::vector<Builtin>& all) {
  Members(all, Class::Global, kInBrowser)
      .constructor("MutationObserver"_name, construct_observer)
      .getter(
          "document"_name, [](const Call& call) { return Completion{&document_of(call.runtime)}; },
          Class::Document);
  Members(all, Class::Document)
      .setter("onclick"_name, set_handler)
      .getter("body"_name, [](const Call& call) { return Completion{call.runtime.host.body}; })
      .function("createTextNode"_name,
                [](const Call& call) {
                  require_arguments(call, 1);
                  return Completion{new_text(call.runtime, call[0])};
                })
      .function("createElement"_name, [](const Call& call) {
        require_arguments(call, 1);
        return Completion{call.runtime.heap.make<DomNode>(call.runtime, Class::Element, "element")};
      });
  Members element(all, Class::Element);
  element.function("click"_name, click)
      .setter("onclick"_name, set_handler)
      .function("appendChild"_name, append_child)
      .getter("textContent"_name, get_text)
      .setter("textContent"_name, set_text)
      .function("removeAttribute"_name, remove_attribute)
      .function("getAttribute"_name,
                [](const Call& call) {
                  return Completion{read_attribute(call, attribute_argument(call), Value::null())};
                })
      .function("setAttribute"_name, [](const Call& call) {
        require_arguments(call, 2);
        write_attribute(call, attribute_argument(call), call[1]);
        return Completion{};
      });
  for (const Symbol name : {"id"_name, "className"_name}) {
    element.getter(name, [](const Call& call) {
      return Completion{
          read_attribute(call, reflected_attribute(call), call.runtime.string(""_name))};
    });
    element.setter(name, [](const Call& call) {
      write_attribute(call, reflected_attribute(call), call[0]);
      return Completion{};
    });
  }
  for (const Symbol name : {"data"_name, "nodeValue"_name, "textContent"_name}) {
    Members(all, Class::Text).getter(name, get_text).setter(name, set_text);
  }
  Members(all, Class::Observer)
      .function("observe"_name, observe)
      .function("takeRecords"_name,
                [](const Call& call) {
                  return Completion{take_records(call.runtime, receiver<Observer>(call))};
                })
      .function("disconnect"_name, [](const Call& call) {
        auto& observer = receiver<Observer>(call);
        ++observer.connection;
        observer.records->resize(0);
        return Completion{};
      });
}

}  // namespace loopcheck
