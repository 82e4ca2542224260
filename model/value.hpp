#pragma once

#include <cstdint>

namespace loopcheck {

enum class Symbol : std::uint32_t;
struct Accessor;
struct Cell;
struct Object;
struct String;

/// A JavaScript value. Schedulers carry values around without looking inside them. Whatever a
/// value points to lives until its run ends.
class Value {
 public:
  /// Hole marks a gap in an array or a variable not yet initialized, Cell a variable that a
  /// closure shares, and Accessor a property's getter and setter. Programs see none of them.
  enum class Type : std::uint8_t {
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    Symbol,
    Object,
    Accessor,
    Hole,
    Cell
  };

  constexpr Value() = default;
  constexpr Value(bool boolean) : type_(Type::Boolean), as_{.boolean = boolean} {}
  constexpr Value(double number) : type_(Type::Number), as_{.number = number} {}
  constexpr Value(String* string) : type_(Type::String), as_{.string = string} {}
  constexpr Value(Object* object) : type_(Type::Object), as_{.object = object} {}
  constexpr Value(Symbol symbol) : type_(Type::Symbol), as_{.symbol = symbol} {}
  constexpr Value(Accessor* accessor) : type_(Type::Accessor), as_{.accessor = accessor} {}
  constexpr Value(Cell* cell) : type_(Type::Cell), as_{.cell = cell} {}
  /// Any other pointer would become a boolean.
  Value(const void*) = delete;

  static constexpr Value null() { return Value(Type::Null); }
  static constexpr Value hole() { return Value(Type::Hole); }
  static constexpr Value count(std::uint64_t count) { return static_cast<double>(count); }

  Type type() const { return type_; }
  bool is(Type type) const { return type_ == type; }
  bool is_undefined() const { return type_ == Type::Undefined; }
  bool is_nullish() const { return type_ <= Type::Null; }
  bool is_primitive() const { return type_ <= Type::Symbol; }

  bool boolean() const { return as_.boolean; }
  double number() const { return as_.number; }
  String* string() const { return as_.string; }
  Object* object() const { return as_.object; }
  Symbol symbol() const { return as_.symbol; }
  Accessor* accessor() const { return as_.accessor; }
  Cell* cell() const { return as_.cell; }

 private:
  constexpr explicit Value(Type type) : type_(type) {}

  Type type_ = Type::Undefined;
  union {
    double number;
    bool boolean;
    String* string;
    Object* object;
    Symbol symbol;
    Accessor* accessor;
    Cell* cell;
  } as_{};
};

/// How a call ended, or how a promise settled.
struct Completion {
  Value value;
  bool threw = false;
};

}  // namespace loopcheck
