#pragma once

#include <string_view>
#include <vector>

#include "model/syntax/lexer.hpp"
#include "model/syntax/program.hpp"

namespace loopcheck {

/// Recursive descent. parser.cpp has the token handling, and parser_statements.cpp and
/// parser_expressions.cpp and parser_members.cpp the grammar. Checks that need scopes are the
/// compiler's.
class Parser {
 public:
  explicit Parser(std::u16string_view source);
  Program parse_program() &&;

 private:
  /// Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --parser_.nesting_; }

   private:
    Parser& parser_;
  };

  struct Shape {
    std::uint16_t height = 0;
    bool parenthesized = false;
    /// `{ a = 1 }`, until it turns out to be part of a pattern.
    bool needs_pattern = false;
    /// A spread that a comma follows.
    bool has_comma = false;
  };

  bool at(std::string_view spelling) const {
    return token_.spelling[0] == spelling[0] && token_.spelling == spelling;
  }
  bool at_async_function() const;
  bool at_private_name() const { return token_.spelling.starts_with('#'); }
  /// Whether no expression can start here.
  bool at_closer() const;
  void advance() { token_ = lexer_.next(); }
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  void end_statement();
  [[noreturn]] void unexpected(std::string_view wanted) const;
  NodeId add(Node node, std::span<const NodeId> children);
  NodeId add(Node node, std::initializer_list<NodeId> children = {}) {
    return add(node, std::span(children.begin(), children.size()));
  }
  Node here(Kind kind) const { return {.kind = kind, .position = token_.position}; }
  Node at_start_of(NodeId first, Kind kind) const {
    return {.kind = kind, .position = program_[first].position};
  }
  Symbol binding_name();
  NodeId identifier();
  NodeId word_as(Kind kind);
  void check_pattern(NodeId pattern, bool allows_members);

  NodeId statement();
  NodeId sub_statement();
  NodeId block();
  NodeId declaration(bool heads_a_loop = false);
  NodeId binding_pattern();
  NodeId if_statement();
  NodeId for_statement();
  NodeId while_statement();
  NodeId do_statement();
  NodeId switch_statement();
  NodeId jump_statement(Kind kind);
  NodeId try_statement();
  NodeId import_statement();
  NodeId condition();

  NodeId expression();
  NodeId assignment();
  NodeId binary(Precedence loosest);
  NodeId unary();
  NodeId update(Node node, NodeId target);
  NodeId accesses(NodeId object, bool allows_calls);
  NodeId construction();
  NodeId primary();
  NodeId parenthesized_or_arrow();
  NodeId arrow(Node node, std::span<const NodeId> parameters);
  NodeId function(Kind kind);
  NodeId parameters_and_body(Node node);
  NodeId parameter_list(std::span<const NodeId> parameters);
  NodeId template_literal();
  NodeId object_literal();
  NodeId yield_expression();
  NodeId class_definition(Kind kind);
  NodeId member(bool in_class);
  /// Takes the word if a key follows it.
  bool accept_modifier(std::string_view word);
  NodeId member_key(Node& property, bool in_class);
  NodeId shorthand_property(Node property);
  /// Reads comma-separated elements, spreads among them, up to and including `closer`.
  void elements(std::string_view closer, std::vector<NodeId>& out);
  bool is_bare(NodeId id, Kind kind) const {
    return program_[id].kind == kind && !shapes_[id].parenthesized;
  }
  bool is_bare_arrow(NodeId id) const {
    return is_bare(id, Kind::Function) && program_[id].flags.arrow;
  }

  Lexer lexer_;
  Token token_;
  Program program_;
  std::vector<Shape> shapes_{1};
  unsigned nesting_ = 0;
};

}  // namespace loopcheck
