#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "properties/programs/builder.hpp"
#include "properties/programs/generate.hpp"
#include "properties/programs/random.hpp"
#include "properties/programs/snippet.hpp"

namespace loopcheck {

/// Builds one program. generator.cpp has the frame, and the other files a family of actions each.
///
/// An action adds statements to the body under construction. Every callback logs a label on entry.
/// Programs end because callbacks form a tree, loops are counted, and whatever could set off a
/// listener from inside a listener draws on one shared allowance.
class Generator : Builder {
 public:
  Generator(Program& program, Random& random, Profile profile, const GeneratorOptions& options);
  void build();

 private:
  using enum Feature;
  using Action = void (Generator::*)();

  /// Where the code under construction will run.
  struct Context {
    int depth = 0;
    /// How often it can run at most, by counted loops.
    int repeats = 1;
    bool in_async = false;
    /// Under a listener, which may be called any number of times.
    bool in_listener = false;
    bool may_throw = true;
  };

  /// Changes the context while it lives.
  class Nested {
   public:
    Nested(Generator& generator, bool async, int repeats = 1);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { generator_.context_ = outer_; }

   private:
    Generator& generator_;
    Context outer_;
  };

  struct PromiseExpression {
    NodeId node;
    bool may_reject;
  };

  // generator.cpp
  bool has(Feature feature) const { return features_.has(feature); }
  bool maybe(Feature feature, std::size_t chance) {
    return has(feature) && random_.percent(chance);
  }
  bool has_room() const { return fuel_ > 0 && context_.depth < 5; }
  Symbol numbered(std::u16string_view prefix, std::size_t number);
  NodeId js(const char* text, std::initializer_list<NodeId> parts = {}) {
    return add_snippet(program_, text, parts);
  }
  Symbol fresh(std::u16string_view prefix) { return numbered(prefix, ++names_); }
  /// A top-level variable. `declare_it` runs when it is first used.
  template <class Declare>
  Symbol shared(Symbol variable, Declare declare_it) {
    if (std::ranges::find(declared_, variable) == declared_.end()) {
      declared_.push_back(variable);
      declare_it();
    }
    return variable;
  }
  Symbol shared_constant(std::u16string_view variable, NodeId (*value)(Builder&));
  /// One of a few variables in which callbacks find each other's handles.
  Symbol handle(std::u16string_view prefix);
  void emit(NodeId statement) { statements_.push_back(statement); }
  void emit_expression(NodeId expression) { emit(statement(expression)); }
  /// Emits a statement that may set off a listener.
  void emit_trigger(NodeId trigger, bool always_limited = false);
  NodeId limited(NodeId statement);
  /// Takes the statements emitted since `start`.
  NodeId block_from(std::size_t start);
  NodeId log_label(std::u16string_view prefix, NodeId detail = kNone);
  void action();
  void some_actions();
  /// `() => { log; actions; maybe throw }`
  NodeId callback(std::u16string_view prefix, NodeId parameter = kNone, NodeId detail = kNone);
  NodeId listener(std::u16string_view prefix, NodeId parameter = kNone, NodeId detail = kNone);
  NodeId reason_text(std::u16string_view variable, Symbol property = {});
  void plain_log() { emit(log_label(u"s")); }
  void language();
  NodeId arithmetic(int depth);
  NodeId counted_loop(Op keyword, Symbol counter, int count, NodeId body);

  // promise_actions.cpp
  void microtask();
  void chain();
  void ruler();
  void settle_shared();
  void await_something();
  void async_call();
  void consume(PromiseExpression promise);
  std::size_t shared_promise();
  PromiseExpression promise();
  PromiseExpression promise_source();
  PromiseExpression constructed_promise();
  PromiseExpression async_function_call();
  PromiseExpression combinator();
  PromiseExpression link(PromiseExpression source);
  PromiseExpression handler(std::u16string_view prefix, NodeId parameter, NodeId detail);
  PromiseExpression thenable();
  PromiseExpression resolution();
  /// Ends a function with a return, a throw or nothing. Returns whether its promise may reject.
  bool emit_ending();
  NodeId plain_value() { return number(random_.between(0, 9)); }
  NodeId reason() { return string(fresh(u"e")); }

  // timer_actions.cpp
  NodeId delay();
  /// A call that runs the function later, through any API that is turned on.
  NodeId defer(NodeId function);
  NodeId defer_by(Feature feature, NodeId function);
  Feature deferring_feature();
  void emit_with_handle(std::u16string_view prefix, NodeId start);
  void timeout();
  void timer_group();
  void interval();
  void clear();
  void busy_wait();
  void burst();
  void relay();
  void immediate();
  void tick();
  void unref();
  void refresh();
  void frame();
  void idle();

  // host_actions.cpp
  void listen_for_errors();
  void reject_unhandled();
  void io();
  Symbol timers_module();
  PromiseExpression host_promise();
  Symbol channel();
  void listen_to_port(Symbol channel_name, Symbol end);
  void use_port();
  void window_message();
  NodeId event_target();
  void listen_to_event();
  void use_event();
  std::size_t observed_node();
  void mutate();

  // iteration_actions.cpp
  NodeId async_generator();
  NodeId iterable();
  void for_await();
  void generator_requests();
  PromiseExpression unusual_promise();

  // lifecycle_actions.cpp
  Symbol controller();
  NodeId signal();
  void use_signal();
  void abort_a_sleep();
  void promised_interval();
  NodeId task_priority();
  void post_task();
  void listen_for_load();
  void use_process();
  void use_emitter();
  void use_timer_handle();

  Random& random_;
  Profile profile_;
  Features features_;
  std::vector<Action> actions_;
  std::vector<double> delays_;
  bool may_be_fatal_;
  const bool jobs_may_wait_;
  const bool adopts_in_circles_;
  int longest_delay_;
  int fuel_;
  std::size_t names_ = 0;
  std::size_t handle_count_;
  Context context_;

  std::vector<NodeId> clicks_;
  std::vector<NodeId> variables_;
  std::vector<NodeId> classes_;
  std::vector<NodeId> prologue_;
  /// Of all bodies under construction, outermost first.
  std::vector<NodeId> statements_;
  std::vector<Symbol> declared_;
};

}  // namespace loopcheck
