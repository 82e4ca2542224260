#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "model/rules.hpp"
#include "model/vm/compiler/executable.hpp"
#include "model/vm/compiler/scopes.hpp"

namespace loopcheck {

/// One pass from syntax tree to instructions. Each group of functions below has a file.
class Compiler {
 public:
  Compiler(const Program& program, Entry entry);
  Executable compile() &&;

 private:
  using Address = std::uint32_t;
  using Steps = std::function<void()>;

  /// A statement that `break`, `continue` or `return` may leave.
  struct Enclosure {
    Kind kind;
    std::vector<Symbol> labels = {};
    std::vector<Address> breaks = {};
    std::vector<Address> continues = {};
    /// Try: the calls of its finally block, and the slot for a pending result.
    std::vector<Address> finally_calls = {};
    std::uint32_t result_slot = 0;
  };

  struct FunctionState {
    FunctionCode* code = nullptr;
    bool is_script = true;
    bool is_strict = false;
    bool in_parameters = false;
    bool may_call_super = false;
    /// The variable that holds the object on whose prototype `super` looks.
    Symbol home = {};
    /// Until the body's variables are declared.
    std::vector<Symbol> parameter_names = {};
    /// Of the statement that comes next.
    std::vector<Symbol> labels = {};
    std::uint32_t operands = 0;
    std::uint32_t most_operands = 0;
    std::vector<Enclosure> enclosures = {};
  };

  /// What a method is to its object or class.
  struct Role {
    Symbol home;
    bool is_class = false;
    bool is_derived = false;
  };

  /// How a pattern's names receive their values.
  enum class Binding : std::uint8_t { Initialize, Assign };

  const Node& node(NodeId id) const { return program_[id]; }
  Kind kind(NodeId id) const { return program_[id].kind; }
  NodeId child(NodeId id, std::size_t index) const { return program_.child(id, index); }
  Address here() const { return static_cast<Address>(out_.code.size()); }
  Address emit(NodeId source, Opcode code, std::uint32_t operand = 0) {
    out_.code.emplace_back(code, operand, source);
    return here() - 1;
  }
  template <class Enum>
    requires std::is_enum_v<Enum>
  Address emit(NodeId source, Opcode code, Enum operand) {
    return emit(source, code, static_cast<std::uint32_t>(operand));
  }
  void land(Address jump) { out_.code[jump].operand = here(); }
  void land(const std::vector<Address>& jumps) {
    for (const Address jump : jumps) land(jump);
  }
  void reserve_operands(std::uint32_t count) {
    state_.operands += count;
    state_.most_operands = std::max(state_.most_operands, state_.operands);
  }
  /// Moves the top of the stack into a new slot of the current block.
  std::uint32_t save(NodeId source);

  [[noreturn]] void syntax_error(NodeId id, std::string_view what) const;
  Symbol name_for(NodeId target) const {
    return kind(target) == Kind::Identifier ? node(target).name : Symbol{};
  }
  bool is_private(NodeId property) const {
    return !node(property).flags.computed && kind(child(property, 0)) == Kind::Identifier;
  }

  // Functions and classes
  void function(NodeId id, Symbol name) { function(id, name, {}); }
  void function(NodeId id, Symbol name, Role role);
  void function_code(FunctionCode code, const Steps& body);
  void function_steps(NodeId id, Role role);
  void bind_receiver(NodeId id, Role role);
  void bind_arguments(NodeId id, bool has_simple_parameters);
  void parameters(std::span<const NodeId> patterns, bool are_simple);
  void function_body(NodeId id);
  void class_definition(NodeId id, Symbol name);
  void default_constructor(NodeId id, Symbol name, Role role);
  /// `arguments` pushes an array.
  void super_call(NodeId id, const Steps& arguments);
  void class_member(NodeId member);
  void click(NodeId id);

  // Bindings
  [[noreturn]] void already_declared(NodeId id) const;
  void check_name(NodeId id) const;
  void check_vars(NodeId pattern);
  void hoist_vars(NodeId statement);
  void declare_lexicals(std::span<const NodeId> statements);
  void define_functions(std::span<const NodeId> statements, bool in_block);
  void declare(NodeId pattern, BindingKind binding_kind);
  void initialize(NodeId source, Symbol name);
  void declaration(NodeId id);
  /// Takes the value from the stack, or from `fetch`, which runs once the target is evaluated.
  void bind_element(NodeId element, Binding binding, const Steps& fetch = {});
  void bind_array(NodeId pattern, Binding binding);
  void bind_object(NodeId pattern, Binding binding);
  /// For a name that cannot be a global.
  void load_hidden(NodeId source, Symbol name);
  void load_variable(NodeId id, Opcode if_global = Opcode::LoadGlobal);
  void store_variable(NodeId id);
  void import_statement(NodeId id);

  // Suspensions
  void await(NodeId id, Rule origin);
  void yield(NodeId id);
  void delegate(NodeId id);
  void close_iteration(NodeId id, std::uint32_t iteration, bool is_async);
  /// Closes the iteration in that slot on every way out of the body.
  void closing(NodeId id, std::uint32_t iteration, bool is_async, const Steps& body);
  void for_each_statement(NodeId id);

  // Statements
  void statement(NodeId id);
  void block(NodeId id);
  void block_contents(NodeId id);
  void labelled_statement(NodeId id);
  void if_statement(NodeId id);
  void for_statement(NodeId id);
  void while_statement(NodeId id);
  void switch_statement(NodeId id);
  void try_catch(NodeId id);
  /// Runs `cleanup` on every way out of the body, or after a throw `after_throw`, if that is given.
  void protect(NodeId id, const Steps& body, const Steps& cleanup, const Steps& after_throw = {});
  void jump_statement(NodeId id);
  void return_statement(NodeId id);
  /// Returns the top of the stack.
  void leave_function(NodeId id);
  /// Compiles a loop's body, lands its continues, and returns its breaks.
  std::vector<Address> loop_body(NodeId body, std::vector<Symbol> labels);
  /// Makes the instructions since `start` that no inner handler covers throw to here.
  void catch_from(Address start);

  // Expressions
  /// `name` is what an anonymous function would be called.
  void expression(NodeId id, Symbol name = {});
  void template_literal(NodeId id);
  void array_of(NodeId id, std::span<const NodeId> elements);
  void object_literal(NodeId id);
  /// Pushes the key, and returns it if it is fixed.
  Symbol property_key(NodeId property);
  Definition definition_of(NodeId property) const;
  void unary(NodeId id);
  void binary(NodeId id);
  /// With the left operand on the stack, emits the jump that skips the right one.
  Address short_circuit(NodeId id);
  void conditional(NodeId id);
  void assignment(NodeId id);
  void update(NodeId id);
  void call(NodeId id);
  void chain(NodeId id);
  void optional_link(NodeId id, Opcode skip);
  void access(NodeId id, bool keeps_object);
  void object_and_key(NodeId id);
  void key_of(NodeId access);
  bool is_super(NodeId id) const {
    return kind(id) == Kind::Identifier && node(id).name == "super"_name;
  }

  /// A variable or property that is read and then written; its parts are evaluated once.
  struct Place {
    NodeId target;
    std::uint32_t object_slot = 0;
    std::uint32_t key_slot = 0;
  };
  Place evaluate_place(NodeId target);
  void load(const Place& place);
  void store(const Place& place);

  const Program& program_;
  Executable out_;
  Scopes scopes_;
  FunctionState state_;
  /// Few programs do, and the others need not pay for them.
  bool uses_arguments_ = false;
  bool uses_super_ = false;
  struct OpenChain {
    NodeId last_link = Program::kEmpty;
    std::vector<Address> exits = {};
  };
  OpenChain chain_;
};

}  // namespace loopcheck
