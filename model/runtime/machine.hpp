#pragma once

#include <span>
#include <vector>

#include "model/runtime/objects.hpp"

namespace loopcheck {

/// A JavaScript throw on its way from a built-in to the machine, which unwinds its own stack.
struct Thrown {
  Value value;
};

/// Executes instructions on an explicit call stack, so that an async function can leave the stack
/// and come back, and deep recursion costs no C++ stack.
class Machine {
 public:
  explicit Machine(Runtime& runtime);

  Completion call(Value callee, Value self, std::span<const Value> arguments);
  Completion call(Value callee, Value self = {}, std::initializer_list<Value> arguments = {}) {
    return call(callee, self, std::span(arguments.begin(), arguments.size()));
  }
  /// Goes on after an await.
  void resume(Coroutine& coroutine, Completion awaited);

  /// How often a function has been entered or resumed with the stack empty.
  std::size_t entries() const { return entries_; }
  bool is_idle() const { return native_depth_ == 0; }
  /// Of the running instruction; line 0 if there is none.
  Position position() const;
  /// Of the last throw that left a function.
  Position throw_position() const { return throw_position_; }
  /// A hash of the running instruction and the nearest calls that led to it.
  std::uint64_t call_site() const;

 private:
  struct Frame {
    const Closure* closure;
    Coroutine* coroutine;
    Value* caller_slots;
    const Instruction* caller_next;
  };

  void push(Value value) { *top_++ = value; }
  Value pop() { return *--top_; }
  Value& peek(std::ptrdiff_t below = 0) { return top_[-1 - below]; }
  void jump_if(bool condition, const Instruction& instruction) {
    if (condition) next_ = code_ + instruction.operand;
  }
  void require_room(std::size_t values) const;

  /// Runs `start`, then instructions, until the stack is back to its present depth.
  template <class Start>
  Completion run(Start start);
  void execute(std::size_t floor);
  void execute_rare(const Instruction& instruction);
  Value& initialized(Value& variable, const Instruction& instruction);
  void make_closure(const FunctionCode& function);
  void next_element(Value* list_and_index);
  void call_on_stack(std::size_t argument_count, bool constructs);
  void call_native(Value* callee, bool constructs);
  void enter(const Closure& closure, Value* slots);
  void push_frame(const Closure& closure, Coroutine* coroutine, Value* slots);
  void pop_frame();
  void leave(Completion result);
  void suspend();
  /// Moves a pending throw to its handler, or out of the frames above `floor`.
  void unwind(std::size_t floor);

  Runtime& runtime_;
  const Program& program_;
  const Instruction* code_;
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
