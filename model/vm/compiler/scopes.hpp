#pragma once

#include <optional>
#include <vector>

#include "model/vm/compiler/executable.hpp"

namespace loopcheck {

enum class BindingKind : std::uint8_t {
  Var,
  Let,
  Const,
  CatchParameter,
  /// In a list with defaults or patterns. One in a plain list is a Var, or else mapped.
  Parameter,
  MappedParameter,
  /// Of a function expression, inside it.
  OwnName,
};

struct Variable {
  BindingKind kind;
  bool captured;
  /// A slot of the current frame, or an index into its captures.
  std::uint32_t index;
};

/// Resolves names to frame slots and captures, in constant time per name.
class Scopes {
 public:
  explicit Scopes(const SymbolTable& symbols) : innermost_(symbols.size(), kNone) {}

  void enter_function();
  /// Records the function's slot count and appends its captures.
  void leave_function(FunctionCode& function, std::vector<Capture>& captures);

  void enter_block();
  /// The block's slots become free for reuse.
  void leave_block();

  std::uint32_t new_slot();
  void bind(Symbol name, BindingKind kind, std::uint32_t slot);
  bool is_bound(Symbol name) const { return innermost_[index_of(name)] != kNone; }
  std::optional<BindingKind> kind_in_this_block(Symbol name) const;
  /// Makes the enclosing functions capture the variable where need be.
  std::optional<Variable> resolve(Symbol name);

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  struct Binding {
    Symbol name;
    BindingKind kind;
    std::uint32_t slot;
    std::size_t function_depth;
    std::uint32_t shadowed;
  };
  struct Block {
    std::size_t first_binding;
    std::uint32_t first_slot;
  };
  struct Function {
    std::uint32_t slots_in_use = 0;
    std::uint32_t slot_count = 0;
    std::vector<Capture> captures;
  };

  std::vector<std::uint32_t> innermost_;
  std::vector<Binding> bindings_;
  std::vector<Block> blocks_;
  /// Entries past depth_ are kept for their memory.
  std::vector<Function> functions_;
  std::size_t depth_ = 0;
};

}  // namespace loopcheck
