#include "model/hosts/frame_time.hpp"

#include <set>

namespace loopcheck {

bool may_show_its_argument(const Program& program, const FunctionCode& callback) {
  if (callback.parameter_count == 0) return callback.has_arguments;
  const Node& parameter = program[program.child(program.child(callback.node, 0), 0)];
  if (callback.has_arguments || parameter.kind != Kind::Identifier) return true;

  // Variables of one name count as one, which can only find more uses.
  std::set<Symbol> holders{parameter.name};
  const auto holds = [&](NodeId id) {
    return program[id].kind == Kind::Identifier && holders.contains(program[id].name);
  };
  const std::vector<NodeId> nodes = program.walk(program.root);
  std::set<NodeId> copies;
  for (const NodeId id : nodes) {
    const NodeId copy =
        program[id].kind == Kind::ExpressionStatement ? program.child(id, 0) : Program::kEmpty;
    if (program[copy].kind != Kind::Assign || program[copy].op != Op::None ||
        program[program.child(copy, 0)].kind != Kind::Identifier || !holds(program.child(copy, 1)))
      continue;
    holders.insert(program[program.child(copy, 0)].name);
    copies.insert(copy);
  }
  return std::ranges::any_of(nodes, [&](NodeId id) {
    const Node& node = program[id];
    const auto parts = program.children(id);
    if (node.kind == Kind::Parameters || node.op == Op::Typeof || copies.contains(id)) return false;
    if (node.kind == Kind::Declarator) return holds(parts[1]);
    if (node.op == Op::StrictEqual || node.op == Op::StrictNotEqual)
      return holds(parts[0]) != holds(parts[1]);
    return std::ranges::any_of(parts, holds);
  });
}

}  // namespace loopcheck
