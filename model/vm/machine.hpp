#pragma once

#include <span>
#include <vector>

#include "model/vm/objects.hpp"

namespace loopcheck {

/// A JavaScript throw on its way from a built-in to the machine, which unwinds its own stack.
struct Thrown {
  Value value;
};

inline Value value_of(Completion result) {
  if (result.threw) throw Thrown{result.value};
  return result.value;
}

/// Executes instructions on an explicit call stack, so that a frame can leave the stack and come
/// back, and deep recursion costs no C++ stack. machine.cpp has the frames and the common
/// instructions, and instructions.cpp the others.
class Machine {
 public:
  explicit Machine(Realm& realm);

  Completion call(Value callee, Value self, std::span<const Value> arguments);
  Completion call(Value callee, Value self = {}, std::initializer_list<Value> arguments = {}) {
    return call(callee, self, std::span(arguments.begin(), arguments.size()));
  }
  Completion construct(Value callee, std::span<const Value> arguments, Object& new_target);
  /// Runs the frame until it leaves the stack again. Its state then says why it did.
  Completion resume(Coroutine& coroutine, Resumption how, Value value);

  /// How often a function has been entered or resumed with the stack empty.
  std::size_t entries() const { return entries_; }
  bool is_idle() const { return native_depth_ == 0; }
  /// Of the program's running instruction; line 0 if there is none.
  Position position() const;
  std::uint32_t line() const { return frames_.empty() || !has_positions_ ? 0 : position().line; }
  /// The innermost function of the program's own; null if there is none.
  const Closure* running_closure() const;
  /// In a word or two, such as "then" or "await"; empty if none of the program's code runs.
  std::string running_expression() const;
  /// Of the last throw that left a function.
  Position throw_position() const { return throw_position_; }
  /// A hash of the running instruction and the nearest calls that led to it.
  std::uint64_t call_site() const;

 private:
  struct Frame {
    const Closure* closure;
    Coroutine* coroutine;
    Object* new_target;
    Value* caller_slots;
    const Instruction* caller_next;
  };

  void push(Value value) { *top_++ = value; }
  Value pop() { return *--top_; }
  Value& peek(std::ptrdiff_t below = 0) { return top_[-1 - below]; }
  void jump_if(bool condition, const Instruction& instruction) {
    if (condition) next_ = unit_->code.data() + instruction.operand;
  }
  void push_or_jump(std::optional<Value> value, const Instruction& instruction) {
    value ? push(*value) : jump_if(true, instruction);
  }
  static Value& contents(Value& slot) {
    return slot.is(Value::Type::Cell) ? slot.cell()->value : slot;
  }
  Value& captured(std::uint32_t index) const {
    return frames_.back().closure->captures[index]->value;
  }
  bool is_strict() const { return frames_.back().closure->code->is_strict; }
  /// The program's running node, or the empty one.
  NodeId running_node() const;
  /// A library numbers its symbols in its own way.
  Symbol symbol(std::uint32_t operand) const;
  void require_room(std::size_t values) const;

  /// Runs `start`, then instructions, until the stack is back to its present depth.
  template <class Start>
  Completion run(Start start);
  void execute(std::size_t floor);
  Value& initialized(Value& variable, const Instruction& instruction);
  void make_closure(const FunctionCode& function);
  Value load_global(Symbol name, bool may_be_missing);
  void call_on_stack(std::size_t argument_count);
  void construct_on_stack(std::size_t argument_count);
  [[noreturn]] void raise_about_callee(const char* what);
  void call_native(Value* callee, Object* new_target);
  void enter(const Closure& closure, Value* slots, Object* new_target);
  void push_frame(const Closure& closure, Coroutine* coroutine, Value* slots,
                  const Instruction* start);
  void pop_frame(EventKind how = EventKind::Return);
  void record_leaving(EventKind how, const Closure& closure, NodeId at);
  void leave(Completion result);
  void leave_constructor(Value result);
  void await(Rule origin);
  void suspend(Coroutine::State state, Value result);
  /// Moves a pending throw to its handler, or out of the frames above `floor`.
  void unwind(std::size_t floor);

  void execute_on_variables(const Instruction& instruction);
  void execute_on_objects(const Instruction& instruction);
  void execute_on_iterators(const Instruction& instruction);
  void execute_control(const Instruction& instruction);

  Realm& realm_;
  const Executable* unit_;
  const bool has_positions_;
  std::span<Value> stack_;
  std::vector<Frame> frames_;
  Value* top_;
  Value* slots_ = nullptr;
  const Instruction* next_ = nullptr;
  /// The top of the stack is a value being thrown.
  bool throwing_ = false;
  Position throw_position_;
  std::size_t native_depth_ = 0;
  std::size_t entries_ = 0;
};

}  // namespace loopcheck
