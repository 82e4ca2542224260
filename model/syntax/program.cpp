#include "model/syntax/program.hpp"

#include <algorithm>

namespace loopcheck {

Program::Program() {
  constexpr std::size_t kTypicalNodes = 1024;
  nodes_.reserve(kTypicalNodes);
  edges_.reserve(kTypicalNodes);
  nodes_.emplace_back();
}

NodeId Program::import(const Program& other, NodeId subtree) {
  if (other[subtree].kind == Kind::Empty) return kEmpty;
  std::vector<NodeId> copies;
  for (const NodeId child : other.children(subtree)) copies.push_back(import(other, child));
  Node node = other[subtree];
  node.name = symbols.intern(other.text(subtree));
  return add(node, copies);
}

void Program::set_children(NodeId id, std::span<const NodeId> children) {
  nodes_[id].first_child = static_cast<std::uint32_t>(edges_.size());
  nodes_[id].child_count = static_cast<std::uint32_t>(children.size());
  edges_.insert(edges_.end(), children.begin(), children.end());
}

std::vector<NodeId> Program::walk(NodeId subtree) const {
  std::vector<NodeId> order;
  for (std::vector<NodeId> waiting{subtree}; !waiting.empty();) {
    order.push_back(waiting.back());
    waiting.pop_back();
    const auto below = children(order.back());
    waiting.insert(waiting.end(), below.rbegin(), below.rend());
  }
  return order;
}

bool Program::operator==(const Program& other) const {
  return std::ranges::equal(walk(root), other.walk(other.root), [&](NodeId mine, NodeId theirs) {
    const Node& a = nodes_[mine];
    const Node& b = other[theirs];
    return a.kind == b.kind && a.op == b.op && a.flags == b.flags && a.number == b.number &&
           a.child_count == b.child_count && text(mine) == other.text(theirs);
  });
}

}  // namespace loopcheck
