#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "model/vm/intrinsics.hpp"
#include "model/vm/machine.hpp"
#include "model/vm/promises.hpp"
#include "model/vm/recorder.hpp"

namespace loopcheck {

inline constexpr std::size_t kTypicalWorkCount = 128;
/// What the memory budget allows for a scheduler's own record of one promise or piece of work.
inline constexpr std::size_t kSchedulerBytesPerItem = 96;

/// The state of one run, as far as the language goes.
class Realm {
 public:
  Realm(const Executable& program, HostSet host, const RunOptions& options, Run& result);
  Realm(const Realm&) = delete;
  Realm& operator=(const Realm&) = delete;

  /// The scheduler, as what it can do. The interpreter asks only for what its profile has.
  template <class Capability>
  Capability& scheduler_as() const {
    auto*& found = std::get<Capability*>(capabilities_);
    if (found == nullptr) found = &dynamic_cast<Capability&>(*scheduler);
    return *found;
  }

  WorkId add_work(const Work& work);
  void begin(WorkId work);
  void end();
  void note_mistake() { ++run_.runtime_errors; }
  void note_logged_object() { run_.logs_an_object = true; }
  void note_inexact_output(const char* why) { run_.why_inexact = why; }

  /// These two throw Thrown.
  Value call(Value callee, Value self, std::span<const Value> arguments) {
    return value_of(machine.call(callee, self, arguments));
  }
  Value call(Value callee, Value self = {}, std::initializer_list<Value> arguments = {}) {
    return value_of(machine.call(callee, self, arguments));
  }
  /// Throws a JavaScript error that the program may catch.
  [[noreturn]] void raise(Symbol constructor, const std::string& message);
  /// The error that `raise` would throw.
  Error* engine_error(Symbol constructor, const std::string& message);
  /// Ends the run at something that is outside the language.
  [[noreturn]] void refuse(const std::string& what, const std::string& advice) const;
  /// Ends the run at a member that only other hosts have.
  [[noreturn]] virtual void refuse_in_this_host(const Member& member) const = 0;

  // The instructions that only a host can carry out.
  virtual Value import_module(std::u16string_view name) = 0;
  virtual void expect_click(Value get_target, double millis) = 0;

  Object& intrinsic(Intrinsic name) { return intrinsic(name()); }
  Object& intrinsic(const Blueprint& blueprint) {
    const bool is_made =
        blueprint.number < intrinsics_.size() && intrinsics_[blueprint.number] != nullptr;
    return is_made ? *intrinsics_[blueprint.number] : make_intrinsic(blueprint);
  }

  String* string(Symbol symbol);
  String* string(std::string_view utf8);
  /// A message that no standard words, such as that of a TypeError.
  String* engine_message(const std::string& message);
  Symbol intern(String* string);
  Symbol new_symbol(std::u16string_view description, SymbolKind kind);
  std::string utf8(Symbol symbol) const;
  std::uint32_t line_of(Value callback) const;
  Object* new_object(Intrinsic prototype = object_prototype) {
    return heap.make<Object>(&intrinsic(prototype));
  }
  Array* new_array(std::span<const Value> items = {});
  Error* new_error(Symbol constructor, Value message);
  Native* new_native(NativeFunction function, Value value = {}, std::uint32_t id = 0);
  Closure* new_closure(const Executable& unit, const FunctionCode& function, Cell** captures);

  const Executable& executable;
  const HostSet host_bit;
  Budget budget;
  Heap heap;
  SymbolTable symbols;
  Machine machine;
  Recorder recorder;
  Promises promises;
  Object* global = nullptr;
  /// Until the program changes a built-in object, steps that would only look at those are skipped.
  bool has_stock_builtins = true;
  std::unique_ptr<Scheduler> scheduler;

 protected:
  ~Realm() = default;

  Run& run_;
  /// The innermost work that the scheduler is running, and whether it has left the stack empty.
  WorkId running_ = kNoWork;
  bool paused_ = true;

 private:
  Object& make_intrinsic(const Blueprint& blueprint);

  mutable std::tuple<PromiseScheduler*, TaskScheduler*, PortScheduler*, WebScheduler*,
                     NodeTaskScheduler*, EmbeddedTaskScheduler*>
      capabilities_;
  std::vector<String*> strings_;
  std::vector<Object*> intrinsics_;
  Object* function_prototype_ = nullptr;
  const Blueprint& closure_members_ = closure_members();
  const Blueprint& native_members_ = native_members();
};

}  // namespace loopcheck
