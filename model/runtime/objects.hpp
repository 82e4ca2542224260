#pragma once

#include <memory_resource>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/compiler/executable.hpp"
#include "model/runtime/heap.hpp"
#include "model/scheduler.hpp"

namespace loopcheck {

class Runtime;

/// What an object is, and so which built-in members it has.
// clang-format off
enum class Class : std::uint8_t {
  None,
  // The language's own values. A property that they lack is undefined.
  String, Number, Plain, Array, Closure, NativeClosure, Function, Error, Promise,
  // The host's objects. A property that they lack is refused, since the real ones may have it.
  Date, Timeout, Immediate, Event, EventTarget, Port, Window, Document, Element, Text, Observer,
  IdleDeadline, Response, Record, Contents,
  // Namespaces and modules.
  Global, Console, Math, Json, ObjectStatics, ArrayStatics, PromiseStatics, DateStatics,
  Performance, Cpp, Process, Modules, Fs, FsPromises, Timers, TimersPromises, PerfHooks, WorkerThreads,
};
// clang-format on

inline constexpr std::size_t kClassCount = static_cast<std::size_t>(Class::WorkerThreads) + 1;

constexpr bool is_host_class(Class type) { return type >= Class::Date; }
constexpr bool is_event_target(Class type) {
  return type >= Class::EventTarget && type <= Class::Text;
}

struct Cell {
  Value value;
};

struct Property {
  Symbol key;
  bool enumerable;
  /// A hole once the property is deleted.
  Value value;
};

struct Object {
  explicit Object(Class of) : type(of) {}

  Property* find(Symbol key) const;
  void define(Heap& heap, Symbol key, Value value, bool enumerable = true);
  /// In insertion order, deleted ones included.
  std::span<Property> properties() const {
    return table_ == nullptr ? std::span<Property>() : std::span(table_->properties);
  }

  Class type;

 private:
  struct Table {
    std::pmr::vector<Property> properties;
    /// Only for objects too large to search.
    std::pmr::unordered_map<Symbol, std::size_t>* index;
  };

  Table* table_ = nullptr;
};

/// The object behind a value if it is of T's class, else null.
template <class T>
T* as(Value value) {
  const bool matches = value.is(Value::Type::Object) && value.object()->type == T::kClass;
  return matches ? static_cast<T*>(value.object()) : nullptr;
}

struct Array : Object {
  static constexpr Class kClass = Class::Array;
  explicit Array(Heap& heap) : Object(kClass), storage_(&heap) {}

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

  /// An array that contains itself joins as empty text there.
  bool being_joined = false;

 private:
  std::pmr::vector<Value> storage_;
  /// Room at the front keeps shift and unshift constant-time.
  std::size_t start_ = 0;
};

struct Closure : Object {
  static constexpr Class kClass = Class::Closure;
  Closure(const FunctionCode& function, Cell** cells)
      : Object(kClass), code(&function), captures(cells) {}

  const FunctionCode* code;
  Cell** captures;
};

/// A call of a built-in.
struct Call {
  Runtime& runtime;
  Value callee;
  Value self;
  std::span<const Value> arguments;
  bool constructs = false;

  Value operator[](std::size_t index) const {
    return index < arguments.size() ? arguments[index] : Value();
  }
  std::span<const Value> from(std::size_t index) const {
    return arguments.subspan(std::min(index, arguments.size()));
  }
};

using NativeFunction = Completion (*)(const Call&);

/// A built-in function with state, such as a promise's resolve function.
struct NativeClosure : Object {
  static constexpr Class kClass = Class::NativeClosure;
  NativeClosure(NativeFunction code, Value captured, std::uint32_t number = 0)
      : Object(kClass), function(code), value(captured), id(number) {}

  static NativeClosure& of(const Call& call) {
    return *static_cast<NativeClosure*>(call.callee.object());
  }

  NativeFunction function;
  Value value;
  std::uint32_t id;
};

struct Error : Object {
  static constexpr Class kClass = Class::Error;
  explicit Error(Symbol constructor_name) : Object(kClass), constructor(constructor_name) {}

  Symbol constructor;
};

struct Date : Object {
  static constexpr Class kClass = Class::Date;
  explicit Date(double time) : Object(kClass), millis(time) {}

  double millis;
};

/// The scheduler holds the state machine; this is what the interpreter has been told about it.
struct PromiseObject : Object {
  static constexpr Class kClass = Class::Promise;
  PromiseObject(PromiseId number, Rule made_by) : Object(kClass), origin(made_by), id(number) {}

  Rule origin;
  bool settled = false;
  PromiseId id;
  Completion outcome;
  /// Reactions attached while it was pending, linked through Job::next_reaction.
  WorkId first_reaction = kNoWork;
  WorkId last_reaction = kNoWork;
};

/// The state of one call of an async function.
struct Coroutine : Object {
  static constexpr Class kClass = Class::None;
  Coroutine(Heap& heap, const Closure& function)
      : Object(kClass), closure(&function), saved(&heap) {}

  const Closure* closure;
  PromiseObject* promise = nullptr;
  ResolverId resolver = 0;
  const Instruction* resume_at = nullptr;
  std::pmr::vector<Value> saved;
};

}  // namespace loopcheck
