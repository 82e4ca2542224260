#pragma once

#include <loopcheck/combinators.hpp>
#include <loopcheck/coroutine.hpp>
#include <map>

#include "model/run.hpp"
#include "properties/subjects/scripted_clock.hpp"

namespace loopcheck::typed {

/// What every promise holds, and what is thrown: the text that `cpp.text` gives for the value.
struct Datum {
  std::string text;
  /// Counts the copies, so that one that is never destroyed shows.
  std::shared_ptr<const int> token;
};

using Pending = PromiseWithResolver<Datum>;
struct Scope;
using Scopes = std::shared_ptr<Scope>;
using Handles = std::shared_ptr<std::map<double, Handle>>;
using Item = std::variant<std::monostate, bool, double, Datum, Handle, Handles, Promise<Datum>,
                          Promise<>, Pending, Sleep>;

/// One variable, and those that were declared before it.
struct Scope {
  Symbol name;
  Item item;
  Scopes outer;
};

/// Walks a program's tree, and makes the C++ call that each form stands for.
class Walker {
 public:
  Walker(const Program& program, const Limits& limits, Run& run);

  void run_to_end();
  /// Where its coroutines find their loop.
  Loop& loop() { return *loop_; }

 private:
  enum class Turn : std::uint8_t { Task, Frame, Microtask };

  // The language, in walker.cpp.
  /// Returns the operand of the `return` that ended it, if one did.
  std::optional<NodeId> execute(NodeId statement, Scopes& scopes);
  void count_up(NodeId statement, const Scopes& scopes);
  Item evaluate(NodeId expression, const Scopes& scopes);
  Item evaluate_call(NodeId call, const Scopes& scopes);
  Item evaluate_member(NodeId member, const Scopes& scopes);
  Item evaluate_binary(NodeId binary, const Scopes& scopes);
  Item& variable(NodeId name, const Scopes& scopes);
  Item call_function(NodeId function, Scopes scopes, Item argument);
  void log(std::string text, NodeId where = Program::kEmpty);
  /// Promises would catch an exception, so this also ends the run by itself.
  [[noreturn]] void give_up(Ending ending, NodeId where);
  [[noreturn]] void refuse(NodeId where) { give_up(Ending::Refused, where); }

  NodeId child(NodeId id, std::size_t index) {
    return index < program_[id].child_count ? program_.child(id, index) : Program::kEmpty;
  }
  template <class T>
  T evaluate_as(NodeId expression, const Scopes& scopes) {
    Item item = evaluate(expression, scopes);
    if (!std::holds_alternative<T>(item)) refuse(expression);
    return std::get<T>(std::move(item));
  }
  Datum datum(std::string text) const { return {std::move(text), token_}; }
  Datum datum_of(const Item& item, NodeId where);
  Datum reason_of(const std::exception_ptr& error) const;

  // The loop, in walker_loop.cpp.
  Item call_loop(Symbol method, NodeId call, const Scopes& scopes);
  Item schedule(Symbol method, NodeId call, const Scopes& scopes);
  void run_callback(Turn turn, NodeId function, const Scopes& scopes, Item argument = {});
  std::chrono::milliseconds delay_of(NodeId expression, const Scopes& scopes);
  Handle handle_of(NodeId expression, const Scopes& scopes);
  bool starts_with_call_of(Symbol method);
  void drive(bool by_steps);

  // The loop's end, in walker_teardown.cpp.
  /// Returns what went wrong, if anything did.
  std::string_view destroy_the_loop();
  void leave_work_pending();

  // Promises, in walker_promises.cpp.
  Item call_promise_static(Symbol method, NodeId call, const Scopes& scopes);
  Item call_promise_method(Symbol method, NodeId call, const Scopes& scopes);
  Promise<Datum> gather_as_text(NodeId combinator_call, const Scopes& scopes);
  std::vector<Promise<Datum>> promises_in(NodeId list, const Scopes& scopes);
  void settle(const Resolver<Datum>& resolver, Symbol method, NodeId argument,
              const Scopes& scopes);
  Promise<Datum> call_async(NodeId function, Scopes scopes);
  bool returns_a_promise(NodeId function);
  template <class Result>
  class Handler;
  template <class Attach>
  Promise<Datum> with_handler(NodeId function, const Scopes& scopes, Attach attach);

  const Program& program_;
  Run& run_;
  std::int64_t steps_left_;
  const std::shared_ptr<const int> token_ = std::make_shared<int>();
  ScriptedClock real_clock_;
  bool has_real_clock_ = false;
  /// A stop is to take effect before the next task, unless it came in a frame, whose step has one.
  bool is_stopping_ = false;
  bool in_frame_ = false;
  std::unique_ptr<Loop> loop_;
};

}  // namespace loopcheck::typed
