#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "model/input_error.hpp"
#include "model/syntax/operators.hpp"
#include "model/syntax/symbols.hpp"

namespace loopcheck {

/// The kinds of syntax node, each with its children. `x?` is Empty when left out.
/// Patterns reuse Array, Object, Assign (a default) and Spread (a rest).
enum class Kind : std::uint8_t {
  Empty,
  Block,                // statements; also the root
  ExpressionStatement,  // expression
  Declaration,          // declarators; op is Var, Let or Const
  FunctionDeclaration,  // as Function
  ClassDeclaration,     // as Class
  Labelled,             // statement; name is the label
  If,                   // condition, then, else?
  For,                  // init?, condition?, update?, body
  ForOf,                // declaration or pattern, iterable, body
  ForIn,                // as ForOf
  While,                // condition, body
  DoWhile,              // body, condition
  Switch,               // discriminant, cases
  Break,                // name is the label, if any
  Continue,
  Return,  // value?
  Throw,   // value
  Try,     // block, catch parameter?, catch block?, finally block?
  Import,  // Property nodes from exported to local name; name is the module
  Click,   // target; number is the time in ms

  Declarator,  // pattern, value?
  Case,        // test?, Block of statements
  Parameters,  // patterns
  Property,    // key, value
  Spread,      // operand

  Number,
  String,
  Template,  // String, then pairs of expression and String
  True,
  False,
  Null,
  Identifier,   // also `this`, `super`, `new.target` and a private name
  Array,        // elements
  Object,       // Property and Spread nodes
  Function,     // Parameters, then a Block or an arrow's expression
  Class,        // parent?, then Property nodes; a static block has no key
  Unary,        // operand
  Update,       // target
  Await,        // operand
  Yield,        // operand?
  Binary,       // left, right
  Assign,       // target, value; op is None for a plain `=`
  Conditional,  // condition, then, else
  Call,         // callee, arguments
  New,          // constructor, arguments
  Member,       // object; name is the property
  Index,        // object, key
  Chain,        // the accesses that one `?.` may skip
};

constexpr bool is_statement(Kind kind) { return kind >= Kind::Block && kind <= Kind::Click; }
constexpr bool is_expression(Kind kind) { return kind >= Kind::Number; }

struct NodeFlags {
  bool async : 1 = false;      // Function, ForOf
  bool generator : 1 = false;  // Function; Yield, for `yield*`
  bool getter : 1 = false;     // Function
  bool setter : 1 = false;     // Function
  bool is_static : 1 = false;  // Property
  bool field : 1 = false;      // Property
  bool arrow : 1 = false;      // Function
  bool method : 1 = false;     // Function
  bool computed : 1 = false;   // Property
  bool prefix : 1 = false;     // Update
  bool optional : 1 = false;   // Member, Index, Call

  bool operator==(const NodeFlags&) const = default;
};

using NodeId = std::uint32_t;

struct Node {
  Kind kind = Kind::Empty;
  Op op = Op::None;
  NodeFlags flags = {};
  Symbol name = {};
  double number = 0;
  Position position = {};
  std::uint32_t first_child = 0;
  std::uint32_t child_count = 0;
};

/// A syntax tree in flat arrays, which makes it cheap to build, copy and edit. An edit may leave
/// unreachable nodes behind; they take no part in printing or comparing.
class Program {
 public:
  /// The node that stands for a part left out.
  static constexpr NodeId kEmpty = 0;

  Program();

  // Field by field: a node that was just built cannot be read back in one piece without a stall.
  NodeId add(Node node, std::span<const NodeId> children = {}) {
    Node& added = nodes_.emplace_back();
    added.kind = node.kind;
    added.op = node.op;
    added.flags = node.flags;
    added.name = node.name;
    added.number = node.number;
    added.position = node.position;
    added.first_child = static_cast<std::uint32_t>(edges_.size());
    added.child_count = static_cast<std::uint32_t>(children.size());
    for (const NodeId child : children) edges_.push_back(child);
    return static_cast<NodeId>(nodes_.size() - 1);
  }
  NodeId add(Node node, std::initializer_list<NodeId> children) {
    return add(node, std::span(children.begin(), children.size()));
  }
  /// Copies a subtree of another program.
  NodeId import(const Program& other, NodeId subtree);

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  Node& operator[](NodeId id) { return nodes_[id]; }
  /// The span lasts until the program is next changed.
  std::span<const NodeId> children(NodeId id) const {
    return {edges_.data() + nodes_[id].first_child, nodes_[id].child_count};
  }
  NodeId child(NodeId id, std::size_t index) const { return children(id)[index]; }
  void set_child(NodeId id, std::size_t index, NodeId child) {
    edges_[nodes_[id].first_child + index] = child;
  }
  void set_children(NodeId id, std::span<const NodeId> children);
  std::u16string_view text(NodeId id) const { return symbols.text(nodes_[id].name); }

  /// The reachable nodes of a subtree, parents first.
  std::vector<NodeId> walk(NodeId subtree) const;
  std::size_t capacity() const { return nodes_.size(); }

  /// Compares structure and text, not positions.
  bool operator==(const Program& other) const;

  SymbolTable symbols;
  NodeId root = kEmpty;

 private:
  std::vector<Node> nodes_;
  std::vector<NodeId> edges_;
};

}  // namespace loopcheck
