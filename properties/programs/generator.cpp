#include "properties/programs/generator.hpp"

#include <algorithm>

#include "properties/programs/cpp_generator.hpp"

namespace loopcheck {

TestCase generate(std::uint64_t seed, std::uint64_t index, const GeneratorOptions& options) {
  Random random(seed, index);
  TestCase test;
  test.profile = options.profile.value_or(random.pick(kScriptProfiles));
  if (test.profile == Profile::Cpp) {
    test.program = generate_cpp_program(random, options);
  } else {
    Generator(test.program, random, test.profile, options).build();
  }
  return test;
}

bool runs_as_module(const Program& program) {
  return std::ranges::none_of(program.walk(program.root), [&](NodeId id) {
    return program[id].kind == Kind::Identifier && program[id].name == "require"_name;
  });
}

TestCase as_module(TestCase test, std::uint64_t seed, std::uint64_t index, Features features) {
  test.entry = Entry::Module;
  Program& program = test.program;
  std::vector<NodeId> statements(program.children(program.root).begin(),
                                 program.children(program.root).end());
  Random random(~seed, index);
  // Each loader takes its own number of jobs to report a throw after an await.
  if (!features.has(Feature::TopLevelAwait) ||
      !random.percent(info_of(Feature::TopLevelAwait).share) ||
      program[statements.back()].kind == Kind::Throw)
    return test;
  // A callback that runs meanwhile must find all that the module declares.
  const auto last_declaration =
      std::find_if(statements.rbegin(), statements.rend(), [&](NodeId id) {
        return program[id].kind == Kind::Declaration || program[id].kind == Kind::ClassDeclaration;
      });
  const auto first_place = static_cast<int>(statements.rend() - last_declaration);
  for (int count = random.between(1, 3); count > 0; --count) {
    const char* awaited = random.pick(
        {"await null", "await Promise.resolve().then(() => {})", "await { then(ok) { ok(); } }",
         features.has(Feature::Timeouts) ? "await new Promise((ok) => setTimeout(ok, 1))"
                                         : "await 0"});
    statements.insert(
        statements.begin() + random.between(first_place, static_cast<int>(statements.size()) - 1),
        Builder(program).statement(add_snippet(program, awaited)));
  }
  program.set_children(program.root, statements);
  return test;
}

Generator::Nested::Nested(Generator& generator, bool async, int repeats)
    : generator_(generator), outer_(generator.context_) {
  ++generator.context_.depth;
  generator.context_.repeats *= repeats;
  generator.context_.in_async = async;
}

Generator::Generator(Program& program, Random& random, Profile profile,
                     const GeneratorOptions& options)
    : Builder(program),
      random_(random),
      profile_(profile),
      may_be_fatal_(options.features.has(FatalErrors)),
      jobs_may_wait_(options.jobs_may_wait),
      adopts_in_circles_(options.adopts_in_circles),
      longest_delay_(options.longest_delay),
      fuel_(random.between(options.size / 2, options.size * 3 / 2)),
      handle_count_(1 + random.below(3)) {
  // Each program has its own features and weights, so that one loud bug cannot hide the others.
  const std::size_t density = random.pick<std::size_t>({50, 100, 100, 130});
  for (const FeatureInfo& info : feature_catalogue()) {
    const bool drawn = random.percent(std::min<std::size_t>(info.share * density / 100, 90));
    features_.set(info.feature,
                  drawn && info.profiles.has(profile) && options.features.has(info.feature));
  }

  struct Weighted {
    Feature feature;
    Action action;
    std::size_t most_weight;
  };
  static constexpr auto kActions = std::to_array<Weighted>({
      {Microtasks, &Generator::microtask, 6},
      {Promises, &Generator::chain, 6},
      {Promises, &Generator::ruler, 2},
      {Promises, &Generator::settle_shared, 3},
      {Async, &Generator::async_call, 4},
      {Language, &Generator::language, 4},
      {Bursts, &Generator::burst, 2},
      {Relays, &Generator::relay, 2},
      {Timeouts, &Generator::timeout, 10},
      {Timeouts, &Generator::timer_group, 3},
      {Intervals, &Generator::interval, 4},
      {Clears, &Generator::clear, 6},
      {BusyWaits, &Generator::busy_wait, 4},
      {Immediates, &Generator::immediate, 8},
      {Ticks, &Generator::tick, 6},
      {Unref, &Generator::unref, 5},
      {Refresh, &Generator::refresh, 8},
      {Io, &Generator::io, 5},
      {Ports, &Generator::use_port, 12},
      {Events, &Generator::use_event, 10},
      {UnhandledRejections, &Generator::reject_unhandled, 4},
      {WindowMessages, &Generator::window_message, 5},
      {Frames, &Generator::frame, 6},
      {Idle, &Generator::idle, 6},
      {Mutations, &Generator::mutate, 8},
      {AsyncGenerators, &Generator::for_await, 4},
      {AsyncGenerators, &Generator::generator_requests, 4},
      {Signals, &Generator::use_signal, 10},
      {PostedTasks, &Generator::post_task, 14},
      {LoadEvents, &Generator::listen_for_load, 4},
      {ExitEvents, &Generator::use_process, 6},
      {Emitters, &Generator::use_emitter, 8},
      {TimerHandles, &Generator::use_timer_handle, 4},
  });
  if (!options.features.has(Async) || !options.features.has(Promises))
    features_.remove({AsyncGenerators, Subclasses, PromiseTry});
  // Whatever was drawn, something has to be able to run a callback.
  for (const Feature basic : {Microtasks, Promises, Timeouts, Immediates}) {
    if (has(Microtasks) || has(Promises) || has(Timeouts) || has(Immediates)) break;
    features_.set(basic, options.features.has(basic) && info_of(basic).profiles.has(profile));
  }
  actions_.reserve(128);
  actions_.push_back(&Generator::plain_log);
  for (const Weighted& weighted : kActions) {
    if (has(weighted.feature))
      actions_.insert(actions_.end(), 1 + random.below(weighted.most_weight), weighted.action);
  }
  if (has(TimersPromises) && has(InnerTimers) && has(AsyncGenerators))
    actions_.push_back(&Generator::promised_interval);
  statements_.reserve(64);
}

void Generator::build() {
  listen_for_errors();
  for (int attempts = 4 * fuel_; fuel_ > 0 && attempts > 0; --attempts) action();
  plain_log();
  if (maybe(Throws, 10)) emit(node(Kind::Throw, {reason()}));

  std::vector<NodeId> all = clicks_;
  if (!variables_.empty())
    all.push_back(program_.add({.kind = Kind::Declaration, .op = Op::Let}, variables_));
  all.insert(all.end(), classes_.begin(), classes_.end());
  all.insert(all.end(), prologue_.begin(), prologue_.end());
  all.insert(all.end(), statements_.begin(), statements_.end());
  program_.root = program_.add({.kind = Kind::Block}, all);
}

Symbol Generator::numbered(std::u16string_view prefix, std::size_t number) {
  std::array<char16_t, 32> text{};
  auto* start = text.end();
  do {
    *--start = static_cast<char16_t>(u'0' + number % 10);
    number /= 10;
  } while (number != 0);
  start = std::copy_backward(prefix.begin(), prefix.end(), start);
  return program_.symbols.intern({start, text.end()});
}

Symbol Generator::shared_constant(std::u16string_view variable, NodeId (*value)(Builder&)) {
  return shared(program_.symbols.intern(variable),
                [&] { prologue_.push_back(declare(Op::Const, {name(variable), value(*this)})); });
}

Symbol Generator::handle(std::u16string_view prefix) {
  const Symbol variable = numbered(prefix, random_.below(handle_count_));
  return shared(variable,
                [&] { variables_.push_back(node(Kind::Declarator, {name(variable), kNone})); });
}

NodeId Generator::limited(NodeId statement) {
  const Symbol allowance = shared(program_.symbols.intern(u"allowance"), [&] {
    variables_.push_back(
        node(Kind::Declarator, {name(u"allowance"), number(random_.between(1, 4))}));
  });
  return when(
      {binary(Op::Greater, {node(Kind::Update, Op::Decrement, {name(allowance)}), number(0)}),
       statement});
}

void Generator::emit_trigger(NodeId trigger, bool always_limited) {
  emit(context_.in_listener || always_limited ? limited(statement(trigger)) : statement(trigger));
}

NodeId Generator::block_from(std::size_t start) {
  const NodeId block = program_.add({.kind = Kind::Block}, std::span(statements_).subspan(start));
  statements_.resize(start);
  return block;
}

NodeId Generator::log_label(std::u16string_view prefix, NodeId detail) {
  const Symbol label = fresh(prefix);
  if (detail == kNone) return log(string(label));
  return log(
      binary(Op::Add, {string(std::u16string(program_.symbols.text(label)) + u':'), detail}));
}

void Generator::action() {
  if (context_.in_async && random_.percent(50)) return await_something();
  (this->*random_.pick(actions_))();
}

void Generator::some_actions() {
  for (int count = random_.pick({0, 0, 1, 1, 2, 2, 3}); count > 0 && has_room(); --count) action();
  if (random_.percent(10)) plain_log();
}

NodeId Generator::callback(std::u16string_view prefix, NodeId parameter, NodeId detail) {
  const Nested nested(*this, false);
  --fuel_;
  const std::size_t start = statements_.size();
  emit(log_label(prefix, detail));
  some_actions();
  if (context_.may_throw && maybe(Throws, 15)) {
    const NodeId thrown = node(Kind::Throw, {reason()});
    emit(context_.in_listener ? limited(thrown) : thrown);
  }
  return parameter == kNone ? arrow({}, block_from(start)) : arrow({parameter}, block_from(start));
}

NodeId Generator::listener(std::u16string_view prefix, NodeId parameter, NodeId detail) {
  const Nested nested(*this, false, 3);
  context_.in_listener = true;
  return callback(prefix, parameter, detail);
}

// Engines word their own errors differently, so those are logged by name.
NodeId Generator::reason_text(std::u16string_view variable, Symbol property) {
  const auto value = [&] {
    return property == Symbol{} ? name(variable) : member(name(variable), property);
  };
  return binary(Op::Nullish, {member(value(), "name"_name), value()});
}

NodeId Generator::counted_loop(Op keyword, Symbol counter, int count, NodeId body) {
  return node(Kind::For, {declare(keyword, {name(counter), number(0)}),
                          binary(Op::Less, {name(counter), number(count)}),
                          node(Kind::Update, Op::Increment, {name(counter)}), body});
}

NodeId Generator::arithmetic(int depth) {
  if (depth == 0) {
    switch (random_.below(6)) {
      case 0: return string(random_.pick<std::u16string_view>({u"", u"7", u"a", u" 0x1f "}));
      case 1: return node(random_.pick({Kind::True, Kind::False, Kind::Null}), {});
      case 2: return name(handle(u"v"));
      default:
        return number(random_.pick({0.0, 1.0, 2.0, 3.0, -4.0, 0.1, 2.5, 1e21, 4294967297.0}));
    }
  }
  switch (random_.below(8)) {
    case 0: {
      const Op op = random_.pick({Op::Not, Op::BitNot, Op::Negate, Op::Plus, Op::Typeof});
      return node(Kind::Unary, op, {arithmetic(depth - 1)});
    }
    case 1:
      return node(Kind::Conditional, {arithmetic(depth - 1), arithmetic(0), arithmetic(depth - 1)});
    case 2:
      return assign(
          {name(handle(u"v")), binary(Op::Remainder, {arithmetic(depth - 1), number(97)})});
    case 3: return node(Kind::Array, {arithmetic(depth - 1), arithmetic(0)});
    case 4: return node(Kind::Template, {string(u"<"), arithmetic(depth - 1), string(u">")});
    default: {
      // All but `**`, whose last digit engines may round differently.
      auto op = static_cast<Op>(
          random_.between(static_cast<int>(Op::Comma), static_cast<int>(Op::Remainder)));
      if (op == Op::In || op == Op::Instanceof) op = Op::Add;
      return binary(op, {arithmetic(depth - 1), arithmetic(depth - 1)});
    }
  }
}

void Generator::language() {
  const std::size_t start = statements_.size();
  const auto body = [&](int repeats) {
    const Nested nested(*this, context_.in_async, repeats);
    some_actions();
    return block_from(start);
  };
  switch (random_.below(context_.repeats > 3 ? 3 : 5)) {
    case 0: return emit(log_label(u"x", arithmetic(3)));
    case 1: return emit(node(Kind::If, {arithmetic(1), body(1), body(1)}));
    case 2: {
      const NodeId thrown = when({arithmetic(1), node(Kind::Throw, {reason()})});
      return emit(
          node(Kind::Try, {node(Kind::Block, {body(1), thrown}), name(u"e"),
                           node(Kind::Block, {log_label(u"caught", reason_text(u"e"))}), body(1)}));
    }
    case 3: {
      // With `var` the callbacks share the counter, and with `let` each has its own.
      const Symbol counter = fresh(u"k");
      const Op keyword = random_.pick({Op::Var, Op::Let});
      emit_expression(defer(arrow({}, node(Kind::Block, {log_label(u"k", name(counter))}))));
      return emit(counted_loop(keyword, counter, 2, body(2)));
    }
    default: {
      const NodeId pattern = node(Kind::Array, {name(u"a"), assign({name(u"b"), plain_value()})});
      const NodeId list = node(Kind::Array, {node(Kind::Array, {arithmetic(0), arithmetic(0)}),
                                             node(Kind::Array, {arithmetic(0)})});
      emit(log_label(u"of", binary(Op::Add, {name(u"a"), name(u"b")})));
      return emit(node(Kind::ForOf, {declare(Op::Const, {pattern, kNone}), list, body(2)}));
    }
  }
}

}  // namespace loopcheck
