#include "properties/programs/shrink.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "properties/programs/builder.hpp"

namespace loopcheck {
namespace {

/// An edit need not keep the program valid: reading it back tells.
using Edit = std::function<void(Program&)>;

/// Every step has to lower this, which is why shrinking ends.
auto size_of(const Program& program) {
  const std::vector<NodeId> nodes = program.walk(program.root);
  double magnitude = 0;
  std::size_t oddities = 0;
  for (const NodeId id : nodes) {
    const Node& node = program[id];
    magnitude += std::min(node.number, 1e12);
    oddities +=
        node.flags.async || node.kind == Kind::Identifier || node.kind == Kind::String ? 1 : 0;
    oddities += node.name == "setInterval"_name ? 1 : 0;
  }
  return std::tuple(nodes.size(), oddities, magnitude);
}

/// Replaces `count` children from `index` on.
void splice(Program& program, NodeId parent, std::size_t index, std::size_t count,
            const std::vector<NodeId>& replacement) {
  std::vector<NodeId> children(program.children(parent).begin(), program.children(parent).end());
  const auto first = children.begin() + static_cast<std::ptrdiff_t>(index);
  children.insert(children.erase(first, first + static_cast<std::ptrdiff_t>(count)),
                  replacement.begin(), replacement.end());
  program.set_children(parent, children);
}

class EditList {
 public:
  explicit EditList(const Program& program) : program_(program) {
    // Breadth first, so that large parts go before small ones are worked on.
    std::vector<NodeId> nodes{program.root};
    for (std::size_t next = 0; next < nodes.size(); ++next)
      std::ranges::copy(program.children(nodes[next]), std::back_inserter(nodes));
    for (const NodeId id : nodes) {
      if (program[id].kind == Kind::Block) add_removals(id, 0);
    }
    for (const NodeId id : nodes) {
      for (std::size_t index = 0; index < program[id].child_count; ++index)
        add_replacements(id, index);
    }
    for (const NodeId id : nodes) add_small_edits(id);
  }

  std::vector<Edit> edits;

 private:
  Kind kind(NodeId id) const { return program_[id].kind; }

  void add_splice(NodeId parent, std::size_t index, std::size_t count,
                  std::vector<NodeId> replacement) {
    edits.emplace_back([=, nodes = std::move(replacement)](Program& program) {
      splice(program, parent, index, count, nodes);
    });
  }

  void add_removals(NodeId list, std::size_t first) {
    const std::size_t size = program_[list].child_count - first;
    for (std::size_t count = size; count > 0; count /= 2) {
      for (std::size_t start = 0; start + count <= size; start += count)
        add_splice(list, first + start, count, {});
    }
  }

  /// The parts of a node that satisfy `wanted`, without looking inside those.
  template <class Wanted>
  void outermost(NodeId id, Wanted wanted, std::vector<NodeId>& found) const {
    for (const NodeId child : program_.children(id)) {
      if (wanted(child)) {
        found.push_back(child);
      } else {
        outermost(child, wanted, found);
      }
    }
  }

  void add_replacements(NodeId parent, std::size_t index) {
    const NodeId id = program_.child(parent, index);
    std::vector<NodeId> parts;
    if (is_statement(kind(id)) && kind(parent) == Kind::Block) {
      // A statement gives way to a body or a statement inside it.
      if (kind(id) == Kind::Block) parts.push_back(id);
      outermost(
          id, [&](NodeId part) { return is_statement(kind(part)) && kind(id) != Kind::Block; },
          parts);
      for (const NodeId part : parts) {
        const auto inner = program_.children(part);
        add_splice(parent, index, 1,
                   kind(part) == Kind::Block ? std::vector(inner.begin(), inner.end())
                                             : std::vector{part});
      }
      if (kind(id) == Kind::ExpressionStatement) add_plain_resolutions(parent, index);
      if (kind(id) == Kind::Return || kind(id) == Kind::Declaration)
        add_as_statement(parent, index);
    } else if (is_expression(kind(id)) && program_[id].child_count > 0) {
      // An expression gives way to a call or function inside it, to an operand, or to a constant.
      outermost(
          id,
          [&](NodeId part) {
            return kind(part) == Kind::Call || kind(part) == Kind::New ||
                   kind(part) == Kind::Function;
          },
          parts);
      const bool is_access =
          kind(id) == Kind::Call || kind(id) == Kind::Member || kind(id) == Kind::Function;
      // A label tells a log from the others, which blame relies on.
      const bool has_label =
          program_[id].op == Op::Add && kind(program_.child(id, 0)) == Kind::String;
      for (const NodeId operand :
           program_.children(id).first(has_label ? 1 : program_[id].child_count)) {
        if (!is_access && is_expression(kind(operand)) && std::ranges::count(parts, operand) == 0)
          parts.push_back(operand);
      }
      for (const NodeId part : parts) add_splice(parent, index, 1, {part});
      // Engines check an API's options more strictly than the model does.
      const bool may_be_options = kind(id) == Kind::Object && index > 1 &&
                                  (kind(parent) == Kind::Call || kind(parent) == Kind::New);
      if (kind(parent) != Kind::ExpressionStatement && !may_be_options &&
          (kind(id) == Kind::Call || kind(id) == Kind::New || kind(id) == Kind::Object)) {
        add_constants(parent, index);
      }
    }
  }

  // Whatever a statement does with a thenable, it may be enough to resolve a promise with it.
  void add_plain_resolutions(NodeId parent, std::size_t index) {
    std::vector<NodeId> thenables;
    outermost(
        program_.child(parent, index),
        [&](NodeId part) {
          return kind(part) == Kind::Object && program_[part].child_count == 1 &&
                 kind(program_.child(part, 0)) == Kind::Property &&
                 program_[program_.child(program_.child(part, 0), 0)].name == "then"_name;
        },
        thenables);
    for (const NodeId thenable : thenables) {
      edits.emplace_back([=](Program& program) {
        Builder build(program);
        program.set_child(
            parent, index,
            build.statement(build.call({build.member("Promise"_name, "resolve"_name), thenable})));
      });
    }
  }

  void add_as_statement(NodeId parent, std::size_t index) {
    const NodeId id = program_.child(parent, index);
    const NodeId value =
        kind(id) == Kind::Return ? program_.child(id, 0) : program_.child(program_.child(id, 0), 1);
    edits.emplace_back([=](Program& program) {
      program.set_child(parent, index, Builder(program).statement(value));
    });
  }

  void add_constants(NodeId parent, std::size_t index) {
    edits.emplace_back([=](Program& program) {
      Builder build(program);
      program.set_child(parent, index, build.call({build.member("Promise"_name, "resolve"_name)}));
    });
    if (kind(parent) == Kind::Member) return;
    edits.emplace_back(
        [=](Program& program) { program.set_child(parent, index, Builder(program).number(0)); });
  }

  void add_small_edits(NodeId id) {
    const Node& node = program_[id];
    switch (node.kind) {
      case Kind::Array:
      case Kind::Object:
      case Kind::Parameters:
      case Kind::Declaration: return add_removals(id, 0);
      case Kind::Call:
        add_plain_delay(id);
        add_plain_job(id);
        // A reader expects a timer to have a delay and a log a text, and an engine expects a URL.
        if (std::ranges::count(
                std::array{"log"_name, "setTimeout"_name, "setInterval"_name, "fetch"_name},
                program_[program_.child(id, 0)].name) == 0) {
          add_removals(id, 1);
        }
        return;
      case Kind::If:
      case Kind::Try: return add_splice(id, node.child_count - 1, 1, {Program::kEmpty});
      case Kind::Function: return add_function_edits(id);
      case Kind::Number:
      case Kind::Click:
        for (const double smaller :
             {0.0, 1.0, std::floor(node.number / 2), std::ceil(node.number - 1)}) {
          // Counting down one by one is for small numbers.
          if (smaller >= node.number || (smaller + 1 >= node.number && smaller > 300)) continue;
          edits.emplace_back([=](Program& program) { program[id].number = smaller; });
          if (smaller <= 1) add_edit_of_equal_numbers(id, smaller);
        }
        return;
      default: return;
    }
  }

  // Timers that have to fall due together can only change their delay together.
  void add_edit_of_equal_numbers(NodeId id, double smaller) {
    edits.emplace_back([=](Program& program) {
      std::vector<NodeId> equal = program.walk(program.root);
      std::erase_if(equal, [&](NodeId other) {
        return program[other].kind != Kind::Number || program[other].number != program[id].number;
      });
      if (equal.size() < 2 || equal[0] != id) return;
      for (const NodeId other : equal) program[other].number = smaller;
    });
  }

  void add_plain_delay(NodeId call) {
    const Symbol callee = program_[program_.child(call, 0)].name;
    if ((callee != "setTimeout"_name && callee != "setInterval"_name) ||
        program_[call].child_count < 3)
      return;
    if (callee == "setInterval"_name) {
      edits.emplace_back([=](Program& program) {
        program.set_child(call, 0, Builder(program).name("setTimeout"_name));
      });
    }
    for (const double delay : {0.0, 3.0}) {
      edits.emplace_back(
          [=](Program& program) { program.set_child(call, 2, Builder(program).number(delay)); });
    }
  }

  void add_plain_job(NodeId call) {
    const Symbol callee = program_[program_.child(call, 0)].name;
    if (program_[call].child_count != 2 ||
        std::ranges::count(std::array{"nextTick"_name, "then"_name, "finally"_name}, callee) == 0)
      return;
    edits.emplace_back([=](Program& program) {
      program.set_child(call, 0, Builder(program).name("queueMicrotask"_name));
    });
  }

  void add_function_edits(NodeId id) {
    if (program_[id].flags.async)
      edits.emplace_back([=](Program& program) { program[id].flags.async = false; });
    const NodeId body = program_.child(id, 1);
    if (!program_[id].flags.arrow) return;
    if (kind(body) != Kind::Block)
      return edits.push_back(
          [=](Program& program) { program.set_child(id, 1, program.add({.kind = Kind::Block})); });
    if (program_[body].child_count != 1) return;
    const NodeId only = program_.child(body, 0);
    if (kind(only) == Kind::ExpressionStatement || kind(only) == Kind::Return)
      add_splice(id, 1, 1, {program_.child(only, 0)});
  }

  const Program& program_;
};

std::set<Symbol> declared_names(const Program& program) {
  std::set<Symbol> names;
  for (const NodeId id : program.walk(program.root)) {
    const Kind kind = program[id].kind;
    if (kind == Kind::FunctionDeclaration || kind == Kind::ClassDeclaration)
      names.insert(program[id].name);
    if (kind == Kind::Declarator) names.insert(program[program.child(id, 0)].name);
    if (kind != Kind::Parameters) continue;
    for (const NodeId parameter : program.children(id)) names.insert(program[parameter].name);
  }
  names.erase(Symbol{});
  return names;
}

/// Removes the statements that use one of the names. Returns whether `id` still uses one.
bool drop_uses(Program& program, NodeId id, const std::set<Symbol>& names) {
  if (program[id].kind == Kind::Identifier) return names.contains(program[id].name);
  std::vector<NodeId> kept(program.children(id).begin(), program.children(id).end());
  const bool has_uses =
      std::erase_if(kept, [&](NodeId child) { return drop_uses(program, child, names); }) > 0;
  if (program[id].kind != Kind::Block) return has_uses;
  if (has_uses) program.set_children(id, kept);
  return false;
}

/// A variable and its uses can often only go together.
void drop_orphans(Program& edited, const Program& original) {
  std::set<Symbol> lost = declared_names(original);
  for (const Symbol name : declared_names(edited)) lost.erase(name);
  if (!lost.empty()) drop_uses(edited, edited.root, lost);
}

std::optional<TestCase> edited_by(const TestCase& test, const Edit& edit) {
  TestCase edited = test;
  edit(edited.program);
  if (size_of(edited.program) >= size_of(test.program)) return std::nullopt;
  drop_orphans(edited.program, test.program);
  std::optional<TestCase> valid = reparsed(edited);
  return valid && size_of(valid->program) < size_of(test.program) ? std::move(valid) : std::nullopt;
}

}  // namespace

std::optional<TestCase> reparsed(const TestCase& test) {
  try {
    TestCase result{parse(print(test.program)), test.profile, test.entry};
    require_profile(compile(result.program, result.entry), result.profile);
    return result;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

TestCase shrink(const TestCase& test, const std::function<bool(const TestCase&)>& still_fails,
                const std::atomic<bool>* stop) {
  const auto pick = [&](std::span<const TestCase> one) {
    return still_fails(one[0]) ? std::optional<std::size_t>(0) : std::nullopt;
  };
  return shrink_in_bulk(test, 1, pick, stop);
}

TestCase shrink_in_bulk(const TestCase& test, std::size_t width, const Pick& pick,
                        const std::atomic<bool>* stop) {
  TestCase best = reparsed(test).value_or(test);
  std::vector<Edit> edits = EditList(best.program).edits;
  for (std::size_t next = 0, tried = 0; tried < edits.size() && (stop == nullptr || !*stop);) {
    std::vector<TestCase> candidates;
    std::vector<std::size_t> places;
    for (; candidates.size() < width && tried < edits.size(); ++next, ++tried) {
      next %= edits.size();
      if (std::optional<TestCase> smaller = edited_by(best, edits[next])) {
        candidates.push_back(std::move(*smaller));
        places.push_back(next);
      }
    }
    const std::optional<std::size_t> picked = candidates.empty() ? std::nullopt : pick(candidates);
    if (!picked) continue;
    best = std::move(candidates[*picked]);
    edits = EditList(best.program).edits;
    // It goes on from the same place, since what was just tried would fail again.
    next = places[*picked];
    tried = 0;
  }
  return best;
}

struct Simplifications::Shared {
  TestCase test;
  std::vector<Edit> edits;
};

Simplifications::Simplifications(const TestCase& test)
    : shared_(std::make_shared<Shared>(Shared{test, EditList(test.program).edits})) {}

std::optional<TestCase> Simplifications::next() {
  std::optional<TestCase> candidate;
  while (!candidate && position_ < shared_->edits.size())
    candidate = edited_by(shared_->test, shared_->edits[position_++]);
  return candidate;
}

bool is_as_clean(const Run& shrunk, const Run& original) {
  return (shrunk.ending == Ending::Finished || shrunk.ending == original.ending) &&
         shrunk.runtime_errors <= original.runtime_errors;
}

}  // namespace loopcheck
