#include "model/syntax/print.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.hpp"

namespace loopcheck {
namespace {

void append_escaped(std::string& out, std::u16string_view text, std::u16string_view special) {
  while (!text.empty()) {
    const std::u16string_view units = code_point_at(text, 0);
    const char16_t unit = units[0];
    const bool unpaired =
        units.size() == 1 && (is_lead_surrogate(unit) || is_trail_surrogate(unit));
    if (unit == '\n') {
      out += "\\n";
    } else if (unit < ' ' || unit == 0x2028 || unit == 0x2029 || unpaired) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(unit));
    } else {
      if (special.find(unit) != std::u16string_view::npos) out += '\\';
      append_utf8(out, units);
    }
    text.remove_prefix(units.size());
  }
}

class Printer {
 public:
  explicit Printer(const Program& program) : program_(program) {}

  std::string print() && {
    for (const NodeId id : program_.children(program_.root)) {
      statement(id);
      out_ += '\n';
    }
    return std::move(out_);
  }

 private:
  Kind kind(NodeId id) const { return program_[id].kind; }
  NodeId child(NodeId id, std::size_t index) const { return program_.child(id, index); }
  void name(NodeId id) { append_utf8(out_, program_.text(id)); }
  void new_line() { out_.append("\n").append(2 * indent_, ' '); }

  void statement(NodeId id) {
    switch (kind(id)) {
      case Kind::Block: return block(id);
      case Kind::FunctionDeclaration: return function(id);
      case Kind::If: return if_statement(id);
      case Kind::ClassDeclaration: return class_definition(id);
      case Kind::Labelled:
        name(id);
        out_ += ':';
        return body(child(id, 0));
      case Kind::For:
      case Kind::ForIn:
      case Kind::ForOf: return for_statement(id);
      case Kind::While: wrapped("while (", child(id, 0), ")"); return body(child(id, 1));
      case Kind::Switch: return switch_statement(id);
      case Kind::Try: return try_statement(id);
      case Kind::Click:
        return wrapped("// @click ", child(id, 0), " at " + number_to_string(program_[id].number));
      case Kind::DoWhile:
        out_ += "do";
        body(child(id, 0));
        wrapped(" while (", child(id, 1), ")");
        break;
      case Kind::ExpressionStatement:
        operand(child(id, 0), Precedence::Comma, starts_like_a_statement(child(id, 0)));
        break;
      case Kind::Declaration: declaration(id); break;
      case Kind::Break:
      case Kind::Continue:
        out_.append(kind(id) == Kind::Break ? "break" : "continue")
            .append(program_.text(id).empty() ? "" : " ");
        name(id);
        break;
      case Kind::Return:
        wrapped(kind(child(id, 0)) == Kind::Empty ? "return" : "return ", child(id, 0), "");
        break;
      case Kind::Throw: wrapped("throw ", child(id, 0), ""); break;
      case Kind::Import: import_statement(id); break;
      default: break;
    }
    out_ += ';';
  }

  void body(NodeId id) {
    if (kind(id) != Kind::Empty) out_ += ' ';
    statement(id);
  }

  void block(NodeId id) {
    const auto statements = program_.children(id);
    if (statements.empty()) {
      out_ += "{}";
    } else if (statements.size() == 1 && !has_block(statements[0])) {
      out_ += "{ ";
      statement(statements[0]);
      out_ += " }";
    } else {
      out_ += '{';
      indented(statements);
      new_line();
      out_ += '}';
    }
  }

  bool has_block(NodeId id) const {
    if (kind(id) == Kind::Block) return program_[id].child_count > 0;
    return std::ranges::any_of(program_.children(id),
                               [this](NodeId part) { return has_block(part); });
  }

  void indented(std::span<const NodeId> statements) {
    ++indent_;
    for (const NodeId id : statements) {
      new_line();
      statement(id);
    }
    --indent_;
  }

  void declaration(NodeId id) {
    out_.append(info_of(program_[id].op).spelling).append(" ");
    list(program_.children(id));
  }

  void if_statement(NodeId id) {
    wrapped("if (", child(id, 0), ")");
    body(child(id, 1));
    if (kind(child(id, 2)) == Kind::Empty) return;
    out_ += " else";
    body(child(id, 2));
  }

  void for_statement(NodeId id) {
    out_ += program_[id].flags.async ? "for await (" : "for (";
    if (kind(child(id, 0)) == Kind::Declaration) {
      declaration(child(id, 0));
    } else {
      operand(child(id, 0), Precedence::Comma);
    }
    if (kind(id) != Kind::For) {
      out_ += kind(id) == Kind::ForOf ? " of " : " in ";
      operand(child(id, 1), kind(id) == Kind::ForOf ? Precedence::Assignment : Precedence::Shift);
    } else {
      wrapped("; ", child(id, 1), "; ");
      operand(child(id, 2), Precedence::Comma);
    }
    out_ += ')';
    body(program_.children(id).back());
  }

  void switch_statement(NodeId id) {
    wrapped("switch (", child(id, 0), ") {");
    ++indent_;
    for (const NodeId label : program_.children(id).subspan(1)) {
      new_line();
      wrapped(kind(child(label, 0)) == Kind::Empty ? "default" : "case ", child(label, 0), ":");
      indented(program_.children(child(label, 1)));
    }
    --indent_;
    new_line();
    out_ += '}';
  }

  void try_statement(NodeId id) {
    out_ += "try";
    body(child(id, 0));
    if (kind(child(id, 2)) != Kind::Empty) {
      out_ += " catch";
      if (kind(child(id, 1)) != Kind::Empty) wrapped(" (", child(id, 1), ")");
      body(child(id, 2));
    }
    if (kind(child(id, 3)) != Kind::Empty) {
      out_ += " finally";
      body(child(id, 3));
    }
  }

  void import_statement(NodeId id) {
    out_ += "import {";
    for (const NodeId binding : program_.children(id)) {
      out_ += out_.ends_with('{') ? " " : ", ";
      if (program_[child(binding, 0)].name != program_[child(binding, 1)].name) {
        name(child(binding, 0));
        out_ += " as ";
      }
      name(child(binding, 1));
    }
    out_ += " } from ";
    out_ += string_literal(program_.text(id));
  }

  void wrapped(std::string_view before, NodeId id, std::string_view after) {
    out_ += before;
    operand(id, Precedence::Comma);
    out_ += after;
  }

  void list(std::span<const NodeId> items) {
    for (const NodeId& item : items) {
      if (&item != items.data()) out_ += ", ";
      operand(item, Precedence::Assignment);
    }
    if (!items.empty() && kind(items.back()) == Kind::Empty) out_ += ',';
  }

  void bracketed(std::string_view opener, std::span<const NodeId> items, std::string_view closer) {
    out_ += opener;
    list(items);
    out_ += closer;
  }

  Precedence precedence(NodeId id) const {
    const Node& node = program_[id];
    switch (node.kind) {
      case Kind::Binary: return info_of(node.op).precedence;
      case Kind::Yield:
      case Kind::Assign: return Precedence::Assignment;
      case Kind::Function: return node.flags.arrow ? Precedence::Assignment : Precedence::Primary;
      case Kind::Conditional: return Precedence::Conditional;
      case Kind::Unary:
      case Kind::Await: return Precedence::Unary;
      case Kind::Update: return node.flags.prefix ? Precedence::Unary : Precedence::Postfix;
      // Neither `1.x` nor the `.c` of `(a?.b).c` may join what stands before it.
      case Kind::Number:
      case Kind::Chain: return Precedence::Postfix;
      default: return Precedence::Primary;
    }
  }

  /// The part whose text an expression starts with, or the expression itself.
  NodeId first_part(NodeId id) const {
    const Node& node = program_[id];
    const bool starts_with_child = node.kind >= Kind::Binary && node.kind != Kind::New;
    return starts_with_child || (node.kind == Kind::Update && !node.flags.prefix) ? child(id, 0)
                                                                                  : id;
  }

  bool starts_like_a_statement(NodeId id) const {
    while (first_part(id) != id) id = first_part(id);
    return kind(id) == Kind::Object || kind(id) == Kind::Class ||
           (kind(id) == Kind::Function && !program_[id].flags.arrow);
  }

  bool starts_with_call(NodeId id) const {
    while (kind(id) != Kind::Call && first_part(id) != id) id = first_part(id);
    return kind(id) == Kind::Call;
  }

  void operand(NodeId id, Precedence loosest, bool force_parentheses = false) {
    const bool parenthesize = force_parentheses || precedence(id) < loosest;
    if (parenthesize) out_ += '(';
    expression(id);
    if (parenthesize) out_ += ')';
  }

  void expression(NodeId id) {
    switch (kind(id)) {
      case Kind::Binary: binary(id); break;
      case Kind::New:
      case Kind::Call:
      case Kind::Member:
      case Kind::Index: access(id); break;
      default: unchained(id); break;
    }
  }

  /// Not inlined, so that its locals are not on the stack once for each link of a long chain.
  [[gnu::noinline]] void unchained(NodeId id) {
    const Node& node = program_[id];
    switch (node.kind) {
      case Kind::Number:
        out_ += std::isinf(node.number) ? "1e999" : number_to_string(node.number);
        break;
      case Kind::String: out_ += string_literal(program_.text(id)); break;
      case Kind::Template: template_literal(id); break;
      case Kind::True: out_ += "true"; break;
      case Kind::False: out_ += "false"; break;
      case Kind::Null: out_ += "null"; break;
      case Kind::Identifier: name(id); break;
      case Kind::Array: bracketed("[", program_.children(id), "]"); break;
      case Kind::Object:
        bracketed(node.child_count == 0 ? "{" : "{ ", program_.children(id),
                  node.child_count == 0 ? "}" : " }");
        break;
      case Kind::Property: property(id); break;
      case Kind::Function: function(id); break;
      case Kind::Class: class_definition(id); break;
      case Kind::Yield:
        out_.append(node.flags.generator ? "yield*" : "yield")
            .append(kind(child(id, 0)) == Kind::Empty ? "" : " ");
        operand(child(id, 0), Precedence::Assignment);
        break;
      case Kind::Spread:
        out_ += "...";
        operand(child(id, 0), Precedence::Assignment);
        break;
      case Kind::Unary:
      case Kind::Update:
      case Kind::Await: unary(id); break;
      case Kind::Declarator:
      case Kind::Assign:
        expression(child(id, 0));
        if (kind(child(id, 1)) == Kind::Empty) break;
        out_.append(" ").append(info_of(node.op).spelling).append("= ");
        operand(child(id, 1), Precedence::Assignment);
        break;
      case Kind::Conditional:
        operand(child(id, 0), Precedence::Nullish);
        out_ += " ? ";
        operand(child(id, 1), Precedence::Assignment);
        out_ += " : ";
        operand(child(id, 2), Precedence::Assignment);
        break;
      case Kind::Chain: expression(child(id, 0)); break;
      default: break;
    }
  }

  void unary(NodeId id) {
    const Node& node = program_[id];
    const std::string_view spelling =
        node.kind == Kind::Await ? "await" : info_of(node.op).spelling;
    const bool postfix = node.kind == Kind::Update && !node.flags.prefix;
    if (!postfix) out_ += spelling;
    // The space also keeps `- -a` from becoming `--a`.
    if (spelling.size() > 2 || precedence(child(id, 0)) == Precedence::Unary) out_ += ' ';
    operand(child(id, 0), Precedence::Unary);
    if (postfix) out_ += spelling;
  }

  void binary(NodeId id) {
    const Op op = program_[id].op;
    const Precedence level = info_of(op).precedence;
    const auto mixes_with_nullish = [&](NodeId side) {
      return op == Op::Nullish &&
             (precedence(side) == Precedence::Or || precedence(side) == Precedence::And);
    };
    operand(child(id, 0), op == Op::Power ? Precedence::Postfix : level,
            mixes_with_nullish(child(id, 0)));
    out_.append(op == Op::Comma ? "" : " ").append(info_of(op).spelling).append(" ");
    operand(child(id, 1), op == Op::Power ? level : tighter_than(level),
            mixes_with_nullish(child(id, 1)));
  }

  void access(NodeId id) {
    const Node& node = program_[id];
    if (node.kind == Kind::New) out_ += "new ";
    operand(child(id, 0), Precedence::Call,
            node.kind == Kind::New && starts_with_call(child(id, 0)));
    if (node.flags.optional) out_ += "?.";
    if (node.kind == Kind::Member) {
      if (!node.flags.optional) out_ += '.';
      name(id);
    } else if (node.kind == Kind::Index) {
      wrapped("[", child(id, 1), "]");
    } else {
      bracketed("(", program_.children(id).subspan(1), ")");
    }
  }

  void function(NodeId id) {
    const Node& node = program_[id];
    if (!node.flags.method) {
      if (node.flags.async) out_ += "async ";
      if (!node.flags.arrow) out_ += node.flags.generator ? "function* " : "function ";
      name(id);
    }
    bracketed("(", program_.children(child(id, 0)), node.flags.arrow ? ") => " : ") ");
    const NodeId code = child(id, 1);
    if (kind(code) == Kind::Block) return block(code);
    operand(code, Precedence::Assignment, starts_like_a_statement(code));
  }

  void property(NodeId id) {
    const NodeId key = child(id, 0);
    const NodeId value = child(id, 1);
    const NodeFlags value_flags = program_[value].flags;
    const NodeFlags flags = program_[id].flags;
    if (flags.is_static) out_ += "static ";
    if (kind(key) == Kind::Empty && kind(value) == Kind::Function)
      return statement(child(value, 1));
    if (value_flags.method && value_flags.async) out_ += "async ";
    if (value_flags.method && value_flags.generator) out_ += '*';
    if (value_flags.getter || value_flags.setter) out_ += value_flags.getter ? "get " : "set ";
    if (program_[id].flags.computed) {
      bracketed("[", {&key, 1}, "]");
    } else if (kind(key) == Kind::Identifier || is_identifier_name(program_.text(key))) {
      name(key);
      const Node& variable = program_[value];
      if (variable.kind == Kind::Identifier && variable.name == program_[key].name &&
          variable.name != "this"_name && !flags.field) {
        return;
      }
    } else {
      out_ += string_literal(program_.text(key));
    }
    if (!value_flags.method && kind(value) != Kind::Empty) out_ += flags.field ? " = " : ": ";
    operand(value, Precedence::Assignment);
    if (flags.field) out_ += ';';
  }

  void class_definition(NodeId id) {
    out_ += program_.text(id).empty() ? "class" : "class ";
    name(id);
    if (kind(child(id, 0)) != Kind::Empty) {
      out_ += " extends ";
      operand(child(id, 0), Precedence::Call);
    }
    out_ += " {";
    ++indent_;
    for (const NodeId member : program_.children(id).subspan(1)) {
      new_line();
      expression(member);
    }
    --indent_;
    if (program_[id].child_count > 1) new_line();
    out_ += '}';
  }

  void template_literal(NodeId id) {
    out_ += '`';
    const auto parts = program_.children(id);
    for (std::size_t index = 0; index < parts.size(); index += 2) {
      append_escaped(out_, program_.text(parts[index]), u"`$\\");
      if (index + 1 < parts.size()) wrapped("${", parts[index + 1], "}");
    }
    out_ += '`';
  }

  const Program& program_;
  std::string out_;
  std::size_t indent_ = 0;
};

}  // namespace

std::string string_literal(std::u16string_view text) {
  std::string literal = "\"";
  append_escaped(literal, text, u"\"\\");
  return literal + '"';
}

std::string print(const Program& program) { return Printer(program).print(); }

}  // namespace loopcheck
