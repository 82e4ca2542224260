#include "properties/programs/mutate.hpp"

#include <algorithm>
#include <unordered_map>

#include "model/case_file.hpp"
#include "model/syntax/parse.hpp"
#include "model/syntax/print.hpp"
#include "properties/programs/builder.hpp"
#include "properties/programs/random.hpp"
#include "properties/programs/shrink.hpp"

namespace loopcheck {
namespace {

/// Makes one change, which may leave the program invalid.
class Mutator {
 public:
  Mutator(Program& program, Random& random) : program_(program), random_(random), build_(program) {}

  void change() {
    switch (random_.below(7)) {
      case 0: return take_statement([](NodeId /*dropped*/) {});
      case 1: return take_statement([&](NodeId moved) { insert(moved); });
      case 2: return take_statement([&](NodeId deferred) { insert(defer(deferred)); });
      case 3: return splice_from(Program(program_));
      case 4: return change_number();
      case 5: return change_name();
      default: return swap_expression();
    }
  }

  /// Takes a statement of the donor or, since that may need its declarations, all of it.
  void splice_from(const Program& donor) {
    const NodeId block = any_node(
        donor, [](const Node& node) { return node.kind == Kind::Block && node.child_count > 0; });
    if (block == Program::kEmpty) return;
    insert(program_.import(donor,
                           random_.percent(25) ? donor.root : random_.pick(donor.children(block))));
  }

 private:
  template <class Wanted>
  NodeId any_node(const Program& program, Wanted wanted) {
    std::vector<NodeId> nodes = program.walk(program.root);
    std::erase_if(nodes, [&](NodeId id) { return !wanted(program[id]); });
    return nodes.empty() ? Program::kEmpty : random_.pick(nodes);
  }

  std::vector<NodeId> children_of(NodeId id) const {
    return {program_.children(id).begin(), program_.children(id).end()};
  }

  void insert(NodeId statement) {
    const NodeId block =
        any_node(program_, [](const Node& node) { return node.kind == Kind::Block; });
    std::vector<NodeId> statements = children_of(block);
    statements.insert(statements.begin() + random_.between(0, static_cast<int>(statements.size())),
                      statement);
    program_.set_children(block, statements);
  }

  template <class Use>
  void take_statement(Use use) {
    const NodeId block = any_node(program_, [](const Node& node) {
      return node.kind == Kind::Block && node.child_count > 0;
    });
    if (block == Program::kEmpty) return;
    std::vector<NodeId> statements = children_of(block);
    const NodeId taken = random_.pick(statements);
    std::erase(statements, taken);
    program_.set_children(block, statements);
    use(taken);
  }

  NodeId defer(NodeId statement) {
    const Symbol api = random_.pick({"queueMicrotask"_name, "setTimeout"_name, "setImmediate"_name,
                                     "requestAnimationFrame"_name});
    return build_.statement(
        build_.call({build_.name(api), build_.arrow({}, build_.node(Kind::Block, {statement}))}));
  }

  void change_number() {
    const NodeId id =
        any_node(program_, [](const Node& node) { return node.kind == Kind::Number; });
    if (id == Program::kEmpty) return;
    const double boundary = 1 << (6 * random_.between(1, 5));
    const double base =
        random_.pick({0.0, 3.0, program_[id].number, program_[id].number, boundary});
    program_[id].number = std::max(0.0, base + random_.between(-2, 2));
  }

  // Among APIs that take the same arguments, or among the program's own variables.
  void change_name() {
    static const std::vector<std::vector<Symbol>> kFamilies{
        {"queueMicrotask"_name, "setTimeout"_name, "setInterval"_name, "setImmediate"_name,
         "requestAnimationFrame"_name, "requestIdleCallback"_name},
        {"clearTimeout"_name, "clearImmediate"_name, "cancelAnimationFrame"_name,
         "cancelIdleCallback"_name},
        {"then"_name, "catch"_name, "finally"_name},
        {"resolve"_name, "reject"_name, "all"_name, "allSettled"_name, "race"_name, "any"_name},
        {"ref"_name, "unref"_name, "refresh"_name, "start"_name, "close"_name},
        {"port1"_name, "port2"_name}};
    const NodeId id = any_node(program_, [](const Node& node) {
      return node.kind == Kind::Identifier || node.kind == Kind::Member;
    });
    if (id == Program::kEmpty) return;
    const auto is_own = [](const Node& node) {
      return node.kind == Kind::Identifier && !is_known(node.name);
    };
    if (is_own(program_[id])) program_[id].name = program_[any_node(program_, is_own)].name;
    for (const std::vector<Symbol>& family : kFamilies) {
      if (std::ranges::count(family, program_[id].name) > 0)
        program_[id].name = random_.pick(family);
    }
  }

  void swap_expression() {
    const auto is_call = [](const Node& node) {
      return node.kind == Kind::Call || node.kind == Kind::Function;
    };
    const NodeId from = any_node(program_, is_call);
    const NodeId to = any_node(program_, [&](const Node& node) {
      return node.kind == program_[from].kind && is_call(node);
    });
    if (to == Program::kEmpty) return;
    const NodeId copy = program_.import(Program(program_), from);
    program_[to] = program_[copy];
  }

  Program& program_;
  Random& random_;
  Builder build_;
};

TestCase small_case(Random& random, GeneratorOptions options) {
  options.size = random.between(2, 8);
  TestCase test = generate(random.next(), 0, options);
  if (test.profile != Profile::Node || !random.percent(10) || !runs_as_module(test.program))
    return test;
  return as_module(std::move(test), random.next(), 0, options.features);
}

bool is_valid(const TestCase& test) {
  try {
    require_profile(compile(test.program, test.entry), test.profile);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Parsing would take most of a fuzzer's time. It reads the same few thousand inputs again and
/// again, and otherwise only the text that was made last.
struct Memo {
  std::unordered_map<std::string, std::optional<TestCase>> read;
  std::pair<std::string, std::optional<TestCase>> made;
};

Memo& thread_memo() {
  constexpr std::size_t kMostKept = 8000;
  thread_local Memo memo;
  if (memo.read.size() > kMostKept) memo = {};
  return memo;
}

template <class Change>
std::string first_valid(std::string_view input, Random& random, std::size_t most_bytes,
                        const GeneratorOptions& options, Change change) {
  const std::optional<TestCase> original = read_input(input);
  for (int attempt = 0; attempt < 20; ++attempt) {
    TestCase changed = original && attempt < 10 ? *original : small_case(random, options);
    if (original && attempt < 10) change(changed);
    if (!is_valid(changed)) continue;
    std::string text = write_case("", {.profile = changed.profile}, print(changed.program));
    if (text.size() > most_bytes) continue;
    thread_memo().made = {text, std::move(changed)};
    return text;
  }
  return {};
}

}  // namespace

std::optional<TestCase> parse_input(std::string_view input) {
  try {
    TestCase test{parse(input), read_directives(input).profile.value_or(Profile::Browser)};
    if (is_valid(test)) return test;
    test.entry = Entry::Module;
    return test.profile == Profile::Node && is_valid(test) ? std::optional(test) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<TestCase> read_input(std::string_view input) {
  Memo& memo = thread_memo();
  if (memo.made.second && memo.made.first == input) return memo.made.second;
  const auto [entry, is_new] = memo.read.try_emplace(std::string(input));
  if (!is_new) return entry->second;
  // A copy has no room to spare.
  const std::optional<TestCase> parsed = parse_input(input);
  return entry->second = parsed;
}

std::string mutate(std::string_view input, std::uint64_t seed, std::size_t most_bytes,
                   const GeneratorOptions& options) {
  Random random(seed, 0);
  return first_valid(input, random, most_bytes, options, [&](TestCase& test) {
    Mutator mutator(test.program, random);
    if (random.percent(70)) return mutator.change();
    GeneratorOptions alike = options;
    alike.profile = test.profile;
    mutator.splice_from(small_case(random, alike).program);
  });
}

std::string cross_over(std::string_view first, std::string_view second, std::uint64_t seed,
                       std::size_t most_bytes, const GeneratorOptions& options) {
  Random random(seed, 1);
  const std::optional<TestCase> donor = read_input(second);
  return first_valid(first, random, most_bytes, options, [&](TestCase& test) {
    if (donor) Mutator(test.program, random).splice_from(donor->program);
  });
}

}  // namespace loopcheck
