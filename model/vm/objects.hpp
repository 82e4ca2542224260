#pragma once

#include <memory_resource>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/scheduler.hpp"
#include "model/vm/compiler/executable.hpp"
#include "model/vm/heap.hpp"

namespace loopcheck {

class Blueprint;
struct Member;
class Realm;

/// Its address tells which C++ type an object is, and so which internal slots it has.
struct Brand {
  const Brand* base = nullptr;
};

struct Cell {
  Value value;
};

struct Accessor {
  Value getter;
  Value setter;
};

struct Attributes {
  bool writable = true;
  bool enumerable = true;
  bool configurable = true;
};

/// As a method has, and as a function's name has.
inline constexpr Attributes kHidden{.enumerable = false};
inline constexpr Attributes kReadOnly{.writable = false, .enumerable = false};
inline constexpr Attributes kFixed{false, false, false};

struct Property {
  Symbol key;
  Attributes attributes;
  /// May be an accessor. A hole once the property is deleted.
  Value value;
};

struct Object {
  static constexpr Brand kBrand{};
  explicit Object(Object* parent, const Brand& type = kBrand) : brand(&type), prototype(parent) {}

  /// The latest entry for the key, even if it is deleted. It lasts until a property is added.
  Property* entry(Symbol key) const {
    if (index_ != nullptr) return indexed_entry(key);
    for (std::uint32_t place = count_; place > 0; --place) {
      if (properties_[place - 1].key == key) return &properties_[place - 1];
    }
    return nullptr;
  }
  /// Adds or replaces a property, and asks nobody.
  Property& define(Heap& heap, Symbol key, Value value, Attributes attributes = {});
  /// In insertion order, with deleted ones, and without those that the blueprint has yet to make.
  std::span<Property> entries() const { return {properties_, count_}; }

  const Brand* brand;
  Object* prototype;
  /// Own properties that are made when they are first looked for.
  const Blueprint* blueprint = nullptr;
  bool is_extensible = true;
  bool is_callable = false;

 private:
  Property* indexed_entry(Symbol key) const;

  std::uint32_t count_ = 0;
  Property* properties_ = nullptr;
  /// Only for objects too large to search.
  std::pmr::unordered_map<Symbol, std::size_t>* index_ = nullptr;
};

/// The object behind a value if it is a T, else null.
template <class T>
T* as(Value value) {
  if (!value.is(Value::Type::Object)) return nullptr;
  for (const Brand* brand = value.object()->brand; brand != nullptr; brand = brand->base) {
    if (brand == &T::kBrand) return static_cast<T*>(value.object());
  }
  return nullptr;
}

/// Also an `arguments` object.
struct Array : Object {
  static constexpr Brand kBrand{};
  enum class Kind : std::uint8_t { Array, Arguments, MappedArguments };

  Array(Heap& heap, Object* parent) : Object(parent, kBrand), storage_(&heap) {}

  /// The span lasts until the array is next resized.
  std::span<Value> items() { return std::span(storage_).subspan(start_); }
  std::size_t size() const { return storage_.size() - start_; }
  bool has(std::size_t index) const {
    return index < size() && !storage_[start_ + index].is(Value::Type::Hole);
  }
  Value at(std::size_t index) const { return has(index) ? storage_[start_ + index] : Value(); }
  void push(Value item) { storage_.push_back(item); }
  void resize(std::size_t size) { storage_.resize(start_ + size, Value::hole()); }
  void drop_first() { ++start_; }
  void push_first(Value item);

  Kind kind = Kind::Array;
  /// Of all its elements.
  Attributes attributes;
  /// An array that contains itself joins as empty text there.
  bool being_joined = false;

 private:
  std::pmr::vector<Value> storage_;
  /// Room at the front keeps shift and unshift constant-time.
  std::size_t start_ = 0;
};

/// What a class gives each instance, or itself.
struct ClassElement {
  Symbol key;
  /// A function that gives a field its value, or the value of a private method.
  Value value;
  bool is_field;
  bool is_static;
  bool names_function;
};

struct Closure : Object {
  static constexpr Brand kBrand{};
  Closure(Object* parent, const Executable& owner, const FunctionCode& function, Cell** cells)
      : Object(parent, kBrand), unit(&owner), code(&function), captures(cells) {
    is_callable = true;
  }

  /// The program, or a library.
  const Executable* unit;
  const FunctionCode* code;
  Cell** captures;
  std::pmr::vector<ClassElement>* elements = nullptr;
};

struct Native;

/// A call of a built-in.
struct Call {
  Realm& realm;
  Native& callee;
  Value self;
  std::span<const Value> arguments;
  /// Null without `new`.
  Object* new_target = nullptr;

  Value operator[](std::size_t index) const {
    return index < arguments.size() ? arguments[index] : Value();
  }
  std::span<const Value> from(std::size_t index) const {
    return arguments.subspan(std::min(index, arguments.size()));
  }
  /// The callee's, if it is one of the known names.
  Symbol name() const;
};

using NativeFunction = Completion (*)(const Call&);

/// A built-in function. One such as a promise's resolve function has state.
struct Native : Object {
  static constexpr Brand kBrand{};
  Native(Object* parent, NativeFunction code) : Object(parent, kBrand), function(code) {
    is_callable = true;
  }

  NativeFunction function;
  /// Gives it its name, if it has one.
  const Member* member = nullptr;
  Value value;
  std::uint32_t id = 0;
  std::uint8_t length = 1;
  bool is_constructor = false;
};

struct Error : Object {
  static constexpr Brand kBrand{};
  explicit Error(Object* parent) : Object(parent, kBrand) {}
};

/// The scheduler holds the state machine; this is what the interpreter has been told about it.
struct PromiseObject : Object {
  static constexpr Brand kBrand{};
  PromiseObject(Object* parent, PromiseId number, Rule made_by)
      : Object(parent, kBrand), origin(made_by), id(number) {}

  Rule origin;
  bool is_of_async_function = false;
  bool settled = false;
  PromiseId id;
  Completion outcome;
  /// Reactions attached while it was pending, as a linked list.
  WorkId first_reaction = kNoWork;
  WorkId last_reaction = kNoWork;

  /// For the reports of a rejection.
  struct Place {
    WorkId work = kNoWork;
    std::uint32_t line = 0;
  };
  Place settler;
  Place late_handler;
};

/// A frame that can leave the stack: of an async function, a generator or a module.
struct Coroutine : Object {
  static constexpr Brand kBrand{};
  enum class State : std::uint8_t { Unstarted, Running, Awaiting, Yielded, Done };

  Coroutine(Heap& heap, Object* parent, const Closure& function, const Brand& type = kBrand)
      : Object(parent, type), closure(&function), saved(&heap) {}

  const Closure* closure;
  State state = State::Running;
  /// Unless it is a generator.
  PromiseObject* promise = nullptr;
  ResolverId resolver = 0;
  const Instruction* resume_at = nullptr;
  std::pmr::vector<Value> saved;
};

}  // namespace loopcheck
