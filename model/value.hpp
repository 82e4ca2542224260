#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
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
    Number,
    Undefined,
    Null,
    Boolean,
    String,
    Symbol,
    Object,
    Accessor,
    Hole,
    Cell
  };

  constexpr Value() = default;
  constexpr Value(bool boolean) : Value(Type::Boolean, boolean ? 1 : 0) {}
  Value(double number) : bits_(std::isnan(number) ? kNan : std::bit_cast<std::uint64_t>(number)) {}
  constexpr Value(Symbol symbol) : Value(Type::Symbol, static_cast<std::uint32_t>(symbol)) {}
  Value(String* string) : Value(Type::String, std::bit_cast<std::uint64_t>(string)) {}
  Value(Object* object) : Value(Type::Object, std::bit_cast<std::uint64_t>(object)) {}
  Value(Accessor* accessor) : Value(Type::Accessor, std::bit_cast<std::uint64_t>(accessor)) {}
  Value(Cell* cell) : Value(Type::Cell, std::bit_cast<std::uint64_t>(cell)) {}
  /// Any other pointer would become a boolean.
  Value(const void*) = delete;

  static constexpr Value null() { return {Type::Null, 0}; }
  static constexpr Value hole() { return {Type::Hole, 0}; }
  static Value count(std::uint64_t count) { return static_cast<double>(count); }

  Type type() const { return static_cast<Type>(std::max(tag(), kFirstTag) - kFirstTag); }
  bool is(Type type) const {
    return type == Type::Number ? tag() <= kFirstTag : tag() == tag_of(type);
  }
  bool is_undefined() const { return is(Type::Undefined); }
  bool is_nullish() const { return is(Type::Undefined) || is(Type::Null); }
  bool is_primitive() const { return tag() <= tag_of(Type::Symbol); }

  bool boolean() const { return payload() != 0; }
  double number() const { return std::bit_cast<double>(bits_); }
  Symbol symbol() const { return static_cast<Symbol>(payload()); }
  String* string() const { return std::bit_cast<String*>(payload()); }
  Object* object() const { return std::bit_cast<Object*>(payload()); }
  Accessor* accessor() const { return std::bit_cast<Accessor*>(payload()); }
  Cell* cell() const { return std::bit_cast<Cell*>(payload()); }

 private:
  // One word, so that values and completions travel in registers. Whatever is not a number is
  // kept in the bits of a NaN that no number has, where a pointer gets 48 of them.
  static constexpr unsigned kPayloadBits = 48;
  static constexpr std::uint64_t kFirstTag = 0xFFF0;
  static constexpr std::uint64_t kNan = 0x7FF8'0000'0000'0000;

  constexpr Value(Type type, std::uint64_t payload)
      : bits_(tag_of(type) << kPayloadBits | payload) {}
  static constexpr std::uint64_t tag_of(Type type) {
    return kFirstTag + static_cast<std::uint64_t>(type);
  }
  std::uint64_t tag() const { return bits_ >> kPayloadBits; }
  std::uint64_t payload() const { return bits_ & ((std::uint64_t{1} << kPayloadBits) - 1); }

  std::uint64_t bits_ = (kFirstTag + static_cast<std::uint64_t>(Type::Undefined)) << kPayloadBits;
};

/// How a call ended, or how a promise settled.
struct Completion {
  Value value;
  bool threw = false;
};

}  // namespace loopcheck
