#include "model/syntax/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/syntax/parse.hpp"
#include "model/text.hpp"

namespace loopcheck {
namespace {

constexpr auto kReservedWords = std::to_array<std::string_view>(
    {"await",   "break",  "case",     "catch", "class",  "const",  "continue",   "debugger",
     "default", "delete", "do",       "else",  "enum",   "export", "extends",    "false",
     "finally", "for",    "function", "if",    "import", "in",     "instanceof", "let",
     "new",     "null",   "return",   "super", "switch", "this",   "throw",      "true",
     "try",     "typeof", "var",      "void",  "while",  "with",   "yield"});

struct Unsupported {
  std::string_view spelling;
  const char* what;
  const char* advice;
};

constexpr auto kUnsupported = std::to_array<Unsupported>({
    {"await", "`await` as a name", "choose another"},
    {"yield", "`yield` as a name, or inside an operation", "choose another, or add parentheses"},
    {"let", "`let` as a name", "choose another"},
    {"export", "`export`", "a program is one file, so remove it"},
    {"import", "`import()` or `import.meta`", "use an import statement at the top of a .mjs file"},
    {"with", "`with`", "name the object in each access"},
    {"debugger", "`debugger`", "remove it"},
    {"/", "a regular expression", "compare strings instead"},
    {"/=", "a regular expression", "compare strings instead"},
});

bool is_reserved(std::string_view word) { return std::ranges::binary_search(kReservedWords, word); }

std::string describe(const Token& token) {
  switch (token.kind) {
    case TokenKind::End: return "the end of the file";
    case TokenKind::Number: return "a number";
    case TokenKind::String: return "a string";
    case TokenKind::Backtick: return "a template";
    default: return "`" + token.spelling + "`";
  }
}

}  // namespace

Program parse(std::string_view source) {
  if (source.size() > kMaxSourceBytes) {
    throw InputError({}, fmt::format("the file is over the size limit of {} MiB; build large "
                                     "programs with loops",
                                     kMaxSourceBytes >> 20));
  }
  const std::u16string text = decode_text_file(source);
  return Parser(text).parse_program();
}

Parser::Nested::Nested(Parser& parser) : parser_(parser) {
  if (++parser.nesting_ > kMaxNesting) {
    throw InputError(parser.token_.position,
                     fmt::format("nesting is over the limit of {} levels; move inner parts into "
                                 "variables or functions",
                                 kMaxNesting));
  }
}

Parser::Parser(std::u16string_view source) : lexer_(source), token_(lexer_.next()) {}

Program Parser::parse_program() && {
  std::vector<NodeId> statements;
  while (token_.kind != TokenKind::End) {
    const bool imports =
        at("import") && lexer_.peek().spelling != "(" && lexer_.peek().spelling != ".";
    statements.push_back(imports ? import_statement() : statement());
  }
  // Clicks come from outside the script, so they go first wherever their comments stand.
  std::vector<NodeId> all;
  for (const ClickComment& click : lexer_.clicks()) {
    if (is_reserved(to_utf8(click.target))) {
      throw InputError(click.position, "a keyword cannot be clicked; name body or a variable");
    }
    const NodeId target = add({.kind = Kind::Identifier,
                               .name = program_.symbols.intern(click.target),
                               .position = click.position});
    all.push_back(
        add({.kind = Kind::Click, .number = click.millis, .position = click.position}, {target}));
  }
  all.insert(all.end(), statements.begin(), statements.end());
  program_.root = add({.kind = Kind::Block, .position = {1, 1}}, all);

  for (NodeId id = 0; id < shapes_.size(); ++id) {
    if (shapes_[id].needs_pattern) {
      throw InputError(program_[id].position, "an object's property takes `:`, not `=`");
    }
  }
  return std::move(program_);
}

bool Parser::at_async_function() const {
  if (!at("async")) return false;
  const Token next = lexer_.peek();
  return next.spelling == "function" && !next.starts_line;
}

bool Parser::accept(std::string_view spelling) {
  if (!at(spelling)) return false;
  advance();
  return true;
}

void Parser::expect(std::string_view spelling) {
  if (!accept(spelling)) unexpected(fmt::format("`{}`", spelling));
}

void Parser::end_statement() {
  if (accept(";") || at("}") || token_.kind == TokenKind::End || token_.starts_line) return;
  unexpected("`;` or a new line");
}

void Parser::unexpected(std::string_view wanted) const {
  for (const Unsupported& construct : kUnsupported) {
    if (at(construct.spelling)) refuse(token_.position, construct.what, construct.advice);
  }
  throw InputError(token_.position, fmt::format("syntax error: expected {}, but found {}", wanted,
                                                describe(token_)));
}

NodeId Parser::add(Node node, std::span<const NodeId> children) {
  std::uint16_t below = 0;
  for (const NodeId child : children) below = std::max(below, shapes_[child].height);
  if (below >= kMaxTreeHeight) {
    throw InputError(token_.position,
                     fmt::format("this chain is over the nesting limit of {} operators, accesses "
                                 "and calls; build it with a loop",
                                 kMaxTreeHeight));
  }
  shapes_.push_back({.height = static_cast<std::uint16_t>(below + 1)});
  return program_.add(node, children);
}

Symbol Parser::binding_name() {
  if (token_.kind != TokenKind::Word || is_reserved(token_.spelling) || at_private_name())
    unexpected("a name");
  const Symbol name = program_.symbols.intern(token_.text);
  advance();
  return name;
}

NodeId Parser::identifier() {
  Node node = here(Kind::Identifier);
  node.name = binding_name();
  return add(node);
}

NodeId Parser::word_as(Kind kind) {
  Node node = here(kind);
  if (kind == Kind::String || kind == Kind::Identifier)
    node.name = program_.symbols.intern(token_.text);
  advance();
  return add(node);
}

// Patterns are read as expressions first, since only a later `=` or `=>` tells them apart.
void Parser::check_pattern(NodeId pattern, bool allows_members) {
  const Node& node = program_[pattern];
  if (node.kind == Kind::Identifier && node.name != "this"_name && node.name != "super"_name &&
      node.name != "new.target"_name)
    return;
  if (allows_members && (node.kind == Kind::Member || node.kind == Kind::Index)) return;
  if (!is_bare(pattern, Kind::Array) && !is_bare(pattern, Kind::Object) &&
      node.kind != Kind::Parameters) {
    throw InputError(node.position, "syntax error: this cannot be assigned to; put a name here");
  }
  const auto parts = program_.children(pattern);
  for (const NodeId& part : parts) {
    NodeId target = part;
    shapes_[part].needs_pattern = false;
    if (program_[part].kind == Kind::Empty) continue;
    if (program_[part].kind == Kind::Property) target = program_.child(part, 1);
    if (program_[part].kind == Kind::Spread) {
      const Kind rest = program_[program_.child(part, 0)].kind;
      if (node.kind == Kind::Object && (rest == Kind::Array || rest == Kind::Object))
        throw InputError(program_[part].position, "syntax error: a rest property needs a name");
      if (&part != &parts.back() || shapes_[part].has_comma) {
        throw InputError(program_[part].position, "syntax error: a rest element goes last");
      }
      target = program_.child(part, 0);
    } else if (is_bare(target, Kind::Assign) && program_[target].op == Op::None) {
      target = program_.child(target, 0);
    }
    check_pattern(target, allows_members);
  }
}

}  // namespace loopcheck
