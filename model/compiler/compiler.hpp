#pragma once

#include <vector>

#include "model/compiler/executable.hpp"
#include "model/compiler/scopes.hpp"

namespace loopcheck {

/// One pass from syntax tree to instructions. compile_bindings.cpp has functions, declarations
/// and patterns; compile_statements.cpp and compile_expressions.cpp have the rest.
class Compiler {
 public:
  Compiler(const Program& program, Entry entry);
  Executable compile() &&;

 private:
  using Address = std::uint32_t;

  /// A statement that `break`, `continue` or `return` may leave.
  struct Enclosure {
    Kind kind;
    std::vector<Address> breaks = {};
    std::vector<Address> continues = {};
    /// Try: the calls of its finally block, and the slot for a pending result.
    std::vector<Address> finally_calls = {};
    std::uint32_t result_slot = 0;
  };

  struct FunctionState {
    bool is_script = true;
    bool is_async = false;
    bool is_strict = false;
    std::uint32_t operands = 0;
    std::uint32_t most_operands = 0;
    std::vector<Enclosure> enclosures = {};
  };

  /// How a pattern's names receive their values.
  enum class Binding : std::uint8_t { Initialize, Assign };

  const Node& node(NodeId id) const { return program_[id]; }
  Kind kind(NodeId id) const { return program_[id].kind; }
  NodeId child(NodeId id, std::size_t index) const { return program_.child(id, index); }
  Address here() const { return static_cast<Address>(out_.code.size()); }
  Address emit(NodeId source, Opcode code, std::uint32_t operand = 0) {
    out_.code.emplace_back() = {code, operand, source, kNoHandler};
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

  void function(NodeId id, Symbol name);
  template <class Body>
  void function_code(FunctionCode code, Body body);
  void function_body(NodeId id);
  void parameters(NodeId list);
  void hoist_vars(NodeId statement);
  void declare_lexicals(std::span<const NodeId> statements);
  void define_functions(std::span<const NodeId> statements, bool in_block);
  void declare(NodeId pattern, BindingKind binding_kind);
  void declaration(NodeId id);
  void bind_pattern(NodeId pattern, Binding binding);
  void bind_element(NodeId element, Binding binding);
  void load_variable(NodeId id);
  void store_variable(NodeId id, Symbol name);
  void use_global(NodeId id);
  void check_static_member(NodeId id);
  void import_statement(NodeId id);
  void click(NodeId id);

  void statement(NodeId id);
  void block(NodeId id);
  void if_statement(NodeId id);
  void for_statement(NodeId id);
  void for_of_statement(NodeId id);
  void while_statement(NodeId id);
  void switch_statement(NodeId id);
  void try_statement(NodeId id);
  void try_catch(NodeId id);
  void jump_statement(NodeId id);
  void return_statement(NodeId id);
  /// Compiles a loop's body, lands its continues, and returns its breaks.
  std::vector<Address> loop_body(NodeId body);
  /// Makes the instructions since `start` that no inner handler covers throw to here.
  void catch_from(Address start);

  /// `name` is what an anonymous function would be called.
  void expression(NodeId id, Symbol name = {});
  void template_literal(NodeId id);
  void array_of(NodeId id, std::span<const NodeId> elements);
  void object_literal(NodeId id);
  void unary(NodeId id);
  void binary(NodeId id);
  /// With the left operand on the stack, emits the jump that skips the right one.
  Address short_circuit(NodeId id);
  void conditional(NodeId id);
  void assignment(NodeId id);
  void update(NodeId id);
  void call(NodeId id);
  void chain(NodeId id);
  void access(NodeId id, bool keeps_object);
  void object_and_key(NodeId id);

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
  std::vector<Address> chain_exits_;
};

}  // namespace loopcheck
