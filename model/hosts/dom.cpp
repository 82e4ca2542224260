// Just enough of a document to click on and to observe.
#include <algorithm>

#include "model/hosts/events.hpp"
#include "model/hosts/runtime.hpp"
#include "model/vm/operations.hpp"

namespace loopcheck {

struct Observer : Object {
  static constexpr Brand kBrand{};
  Observer(Object* parent, ObserverId number, Value function, Array* list)
      : Object(parent, kBrand), id(number), callback(function), records(list) {}

  ObserverId id;
  Value callback;
  Array* records;
  /// disconnect ends the registrations made before it by counting up.
  std::uint32_t connection = 0;
  /// Keeps one mutation from being recorded once per ancestor.
  const Object* last_record = nullptr;
};

struct DomNode : EventTarget {
  static constexpr Brand kBrand{&EventTarget::kBrand};
  struct Registration {
    Observer* observer;
    std::uint32_t connection;
    Object* options;
  };

  DomNode(Runtime& runtime, Intrinsic of, std::string_view description)
      : EventTarget(&runtime.intrinsic(of), description, kBrand),
        type(of),
        attributes(runtime.new_object()),
        text(runtime.string(""_name)),
        children(&runtime.heap),
        registrations(&runtime.heap) {}

  DomNode* parent_node() const { return parent == nullptr ? nullptr : as<DomNode>(parent); }

  Intrinsic type;
  Object* attributes;
  String* text;
  std::pmr::vector<DomNode*> children;
  std::pmr::vector<Registration> registrations;
  bool being_clicked = false;
};

namespace {

const Blueprint& document_prototype();
const Blueprint& element_prototype();
const Blueprint& text_prototype();

DomNode& node_of(Runtime& runtime, Value value) {
  auto* node = as<DomNode>(value);
  if (node == nullptr) runtime.raise("TypeError"_name, "the value is not of type 'Node'");
  return *node;
}

DomNode& own_node(const Call& call) { return node_of(runtime_of(call), call.self); }

DomNode& document_of(Runtime& runtime) {
  HostState& host = runtime.host;
  if (host.document == nullptr) {
    host.document = runtime.heap.make<DomNode>(runtime, document_prototype, "document");
    host.document->parent = &window_of(runtime);
    host.body = runtime.heap.make<DomNode>(runtime, element_prototype, "body");
    host.body->parent = host.document;
  }
  return *host.document;
}

// DOM, "queue a mutation record".
void record_mutation(Runtime& runtime, DomNode& target, Symbol type,
                     Value attribute = Value::null()) {
  Object* record = runtime.new_object(record_prototype);
  record->define(runtime.heap, "type"_name, runtime.string(type));
  record->define(runtime.heap, "target"_name, &target);
  record->define(runtime.heap, "attributeName"_name, attribute);
  for (DomNode* node = &target; node != nullptr; node = node->parent_node()) {
    runtime.budget.spend_steps(1 + node->registrations.size());
    for (const auto& [observer, connection, options] : node->registrations) {
      const bool reaches = node == &target || options->entry("subtree"_name) != nullptr;
      if (connection != observer->connection || !reaches || options->entry(type) == nullptr)
        continue;
      if (std::exchange(observer->last_record, record) == record) continue;
      observer->records->push(record);
      runtime.scheduler_as<WebScheduler>().observer_got_record(observer->id);
    }
  }
}

Completion observe(const Call& call) {
  Runtime& runtime = runtime_of(call);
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
  if (options->entries().size() == (options->entry("subtree"_name) != nullptr ? 1 : 0)) {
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
  Runtime& runtime = runtime_of(call);
  require_new(call);
  std::vector<Observer*>& observers = runtime.host.observers;
  return {observers.emplace_back(
      runtime.heap.make<Observer>(prototype_for(call), static_cast<ObserverId>(observers.size()),
                                  require_callable(runtime, call[0]), runtime.new_array()))};
}

void write_attribute(const Call& call, Symbol name, Value value) {
  DomNode& node = own_node(call);
  node.attributes->define(runtime_of(call).heap, name, to_string(runtime_of(call), value));
  record_mutation(runtime_of(call), node, "attributes"_name, runtime_of(call).string(name));
}

Value read_attribute(const Call& call, Symbol name, Value otherwise) {
  const Property* attribute = own_node(call).attributes->entry(name);
  return attribute == nullptr || attribute->value.is(Value::Type::Hole) ? otherwise
                                                                        : attribute->value;
}

/// HTML's attribute names ignore ASCII case.
Symbol attribute_argument(const Call& call) {
  std::u16string name(to_text(runtime_of(call), call[0]));
  for (char16_t& unit : name) {
    if (unit >= 'A' && unit <= 'Z') unit += 'a' - 'A';
  }
  return runtime_of(call).intern(runtime_of(call).heap.string(name));
}

Symbol reflected_attribute(const Call& call) {
  return call.name() == "id"_name ? "id"_name : "class"_name;
}

Completion remove_attribute(const Call& call) {
  const Symbol name = attribute_argument(call);
  if (Property* attribute = own_node(call).attributes->entry(name);
      attribute != nullptr && !attribute->value.is(Value::Type::Hole)) {
    attribute->value = Value::hole();
    record_mutation(runtime_of(call), own_node(call), "attributes"_name,
                    runtime_of(call).string(name));
  }
  return {};
}

DomNode* new_text(Runtime& runtime, Value text) {
  auto* node = runtime.heap.make<DomNode>(runtime, text_prototype, "text");
  node->text = to_string(runtime, text);
  return node;
}

Completion get_text(const Call& call) {
  String* text = runtime_of(call).string(""_name);
  for (std::vector<const DomNode*> waiting{&own_node(call)}; !waiting.empty();) {
    runtime_of(call).budget.spend_steps(1);
    const DomNode* node = waiting.back();
    waiting.pop_back();
    text = runtime_of(call).heap.concatenate(text, node->text);
    waiting.insert(waiting.end(), node->children.rbegin(), node->children.rend());
  }
  return {text};
}

Completion set_text(const Call& call) {
  Runtime& runtime = runtime_of(call);
  DomNode& node = own_node(call);
  String* text = call[0].is_nullish() ? runtime.string(""_name) : to_string(runtime, call[0]);
  if (node.type == text_prototype) {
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
  Runtime& runtime = runtime_of(call);
  DomNode& parent = own_node(call);
  DomNode& child = node_of(runtime, call[0]);
  bool is_misplaced = &child == runtime.host.body || child.type == document_prototype ||
                      parent.type != element_prototype;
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
  fire_click(runtime_of(call), node);
  node.being_clicked = false;
  return {};
}

void deliver_click(Runtime& runtime, const Steps& steps) {
  const Completion target = runtime.machine.call(steps.data);
  if (target.threw || as<EventTarget>(target.value) == nullptr) {
    runtime.refuse("a click on something that is not an element",
                   "name body, or a top-level variable that holds an element");
  }
  fire_click(runtime, *static_cast<EventTarget*>(target.value.object()));
}

const Blueprint& document_prototype() {
  static const Blueprint blueprint =
      Blueprint(event_target_prototype)
          .accessor("onclick", get_handler, set_handler)
          .accessor("body", [](const Call& call) { return Completion{runtime_of(call).host.body}; })
          .method("createTextNode", 1,
                  [](const Call& call) {
                    require_arguments(call, 1);
                    return Completion{new_text(runtime_of(call), call[0])};
                  })
          .method("createElement", 1,
                  [](const Call& call) {
                    require_arguments(call, 1);
                    return Completion{call.realm.heap.make<DomNode>(runtime_of(call),
                                                                    element_prototype, "element")};
                  })
          .closed("the document");
  return blueprint;
}

Completion get_reflected(const Call& call) {
  return {read_attribute(call, reflected_attribute(call), call.realm.string(""_name))};
}

Completion set_reflected(const Call& call) {
  write_attribute(call, reflected_attribute(call), call[0]);
  return {};
}

const Blueprint& element_prototype() {
  static const Blueprint blueprint =
      Blueprint(event_target_prototype)
          .method("click", 0, click)
          .accessor("onclick", get_handler, set_handler)
          .method("appendChild", 1, append_child)
          .accessor("textContent", get_text, set_text)
          .accessor("id", get_reflected, set_reflected)
          .accessor("className", get_reflected, set_reflected)
          .method("removeAttribute", 1, remove_attribute)
          .method(
              "getAttribute", 1,
              [](const Call& call) {
                return Completion{read_attribute(call, attribute_argument(call), Value::null())};
              })
          .method("setAttribute", 2,
                  [](const Call& call) {
                    require_arguments(call, 2);
                    write_attribute(call, attribute_argument(call), call[1]);
                    return Completion{};
                  })
          .closed("an element");
  return blueprint;
}

const Blueprint& text_prototype() {
  static const Blueprint blueprint = Blueprint(event_target_prototype)
                                         .accessor("data", get_text, set_text)
                                         .accessor("nodeValue", get_text, set_text)
                                         .accessor("textContent", get_text, set_text)
                                         .closed("a text node");
  return blueprint;
}

const Blueprint& observer_prototype() {
  static const Blueprint blueprint =
      Blueprint(object_prototype)
          .method("observe", 1, observe)
          .method("takeRecords", 0,
                  [](const Call& call) {
                    return Completion{take_records(runtime_of(call), receiver<Observer>(call))};
                  })
          .method("disconnect", 0,
                  [](const Call& call) {
                    auto& observer = receiver<Observer>(call);
                    ++observer.connection;
                    observer.records->resize(0);
                    return Completion{};
                  })
          .closed();
  return blueprint;
}

const Blueprint& observer_constructor() {
  static const Blueprint blueprint =
      Blueprint(function_prototype)
          .function("MutationObserver", 1, construct_observer, observer_prototype);
  return blueprint;
}

}  // namespace

EventTarget& document_target(Runtime& runtime) { return document_of(runtime); }

void queue_click(Runtime& runtime, Value get_target, double millis) {
  const WorkId work = runtime.enqueue(
      {.source = Source::Input, .rule = Rule::SourceFifo, .api = "user's click", .delay = millis},
      {.run = deliver_click, .data = get_target});
  runtime.scheduler_as<WebScheduler>().expect_input(work, static_cast<Millis>(millis));
}

void notify_observer(Runtime& runtime, ObserverId id) {
  Observer& observer = *runtime.host.observers[id];
  if (observer.records->size() > 0)
    runtime.invoke(observer.callback, &observer, {take_records(runtime, observer), &observer});
}

void add_dom_globals(Blueprint& global) {
  global.only_in(kInBrowser.bits())
      .intrinsic("MutationObserver", observer_constructor)
      .computed(
          "document", [](const Call& call) { return Completion{&document_of(runtime_of(call))}; },
          kFixed, document_prototype);
}

}  // namespace loopcheck
