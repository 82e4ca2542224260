#include "properties/programs/snippet.hpp"

#include <unordered_map>

#include "model/syntax/parse.hpp"

namespace loopcheck {
namespace {

NodeId copy_filled(Program& program, const Program& snippet, NodeId id,
                   std::span<const NodeId> parts) {
  if (id == Program::kEmpty) return id;
  Node node = snippet[id];
  if (node.kind == Kind::Identifier && snippet.text(id).starts_with(u'$'))
    return parts[snippet.text(id)[1] - u'0'];
  std::vector<NodeId> children;
  for (const NodeId child : snippet.children(id)) {
    const NodeId copied = copy_filled(program, snippet, child, parts);
    if (node.kind == Kind::ExpressionStatement && is_statement(program[copied].kind)) return copied;
    // A block that stands for a statement of a block gives its own.
    const bool is_spliced = node.kind == Kind::Block && program[copied].kind == Kind::Block;
    for (const NodeId part : is_spliced ? program.children(copied) : std::span(&copied, 1))
      children.push_back(part);
  }
  if (!is_known(node.name)) node.name = program.symbols.intern(snippet.text(id));
  node.position = {};
  return program.add(node, children);
}

}  // namespace

NodeId add_snippet(Program& program, const char* text, std::initializer_list<NodeId> parts) {
  thread_local std::unordered_map<const char*, Program> parsed;
  auto found = parsed.find(text);
  if (found == parsed.end()) found = parsed.emplace(text, parse(text)).first;
  const Program& snippet = found->second;
  const NodeId first = snippet.child(snippet.root, 0);
  return copy_filled(
      program, snippet,
      snippet[first].kind == Kind::ExpressionStatement ? snippet.child(first, 0) : first, parts);
}

}  // namespace loopcheck
