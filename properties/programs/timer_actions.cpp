#include "properties/programs/generator.hpp"

namespace loopcheck {

// A program draws its delays from a few, so that many deadlines are equal.
NodeId Generator::delay() {
  if (delays_.empty()) {
    for (int count = random_.between(1, 4); count > 0; --count) {
      double millis = std::min(random_.pick({0, 0, 0, 1, 1, 2, 2, 3, 4, 5, 5, 8, 10, 16, 17, 20}),
                               longest_delay_);
      if (maybe(LongDelays, 60)) {
        const int boundary = 1 << (6 * random_.pick({1, 1, 1, 2, 2, 3, 4, 5}));
        millis = boundary + random_.pick({-2, -1, 0, 0, 1});
      }
      delays_.push_back(millis);
    }
  }
  if (!maybe(OddDelays, 30)) return number(random_.pick(delays_));
  switch (random_.below(5)) {
    case 0: return name(random_.pick({"NaN"_name, "Infinity"_name, "undefined"_name}));
    case 1: return string(u"3");
    default:
      return number(random_.pick({-1.0, 0.9, 1.5, 2.999, 0x1p31, 0x1p32, 0x1p32 + 5, 5 - 0x1p32}));
  }
}

Feature Generator::deferring_feature() {
  for (int attempt = 0; attempt < 16; ++attempt) {
    const Feature feature =
        random_.pick({Microtasks, Promises, Timeouts, Timeouts, Immediates, Ticks, Frames});
    if (has(feature)) return feature;
  }
  for (const Feature feature : {Microtasks, Timeouts, Immediates}) {
    if (has(feature)) return feature;
  }
  return Promises;
}

NodeId Generator::defer(NodeId function) { return defer_by(deferring_feature(), function); }

NodeId Generator::defer_by(Feature feature, NodeId function) {
  switch (feature) {
    case Microtasks: return call({name("queueMicrotask"_name), function});
    case Timeouts: return call({name("setTimeout"_name), function, delay()});
    case Immediates: return call({name("setImmediate"_name), function});
    case Ticks: return call({member("process"_name, "nextTick"_name), function});
    case Frames: return call({name("requestAnimationFrame"_name), function});
    default:
      return call({member(call({member("Promise"_name, "resolve"_name)}), "then"_name), function});
  }
}

void Generator::emit_with_handle(std::u16string_view prefix, NodeId start) {
  const bool is_wanted = has(Clears) || has(Refresh) || has(Unref);
  emit_expression(is_wanted && random_.percent(60) ? assign({name(handle(prefix)), start}) : start);
}

void Generator::timeout() { emit_with_handle(u"timer", defer_by(Timeouts, callback(u"T"))); }

// Timers that fall due together, where the first acts on the second just before its turn.
void Generator::timer_group() {
  const double millis = random_.between(0, 3);
  const Symbol second = handle(u"timer");
  const std::size_t start = statements_.size();
  emit(log_label(u"T"));
  if (maybe(Refresh, 60)) {
    emit_expression(defer(arrow(
        {}, node(Kind::Block, {limited(statement(call_if_defined(second, "refresh"_name)))}))));
  } else if (has(Clears)) {
    const NodeId clearing = call({name("clearTimeout"_name), name(second)});
    emit_expression(random_.percent(50) ? defer(arrow({}, clearing)) : clearing);
  }
  --fuel_;
  emit_expression(call({name("setTimeout"_name), arrow({}, block_from(start)), number(millis)}));
  emit_expression(
      assign({name(second), call({name("setTimeout"_name), callback(u"T"), number(millis)})}));
}

void Generator::interval() {
  if (context_.repeats > 3) return;
  const int rounds = random_.pick({1, 2, 2, 3, 3, 8});
  const Symbol count = fresh(u"n");
  const Symbol id = fresh(u"interval");
  const Nested nested(*this, false, rounds);
  const NodeId function = callback(u"I");

  const NodeId clearing =
      call({name(random_.pick({"clearInterval"_name, "clearTimeout"_name})), name(id)});
  const NodeId counted = program_.add(
      {.kind = Kind::Update, .op = Op::Increment, .flags = {.prefix = true}}, {name(count)});
  // The stop goes first, since the body may end in a throw.
  std::vector<NodeId> body{when({binary(Op::GreaterEqual, {counted, number(rounds)}),
                                 statement(maybe(Microtasks, 20) && !jobs_may_wait_
                                               ? defer_by(Microtasks, arrow({}, clearing))
                                               : clearing)})};
  std::ranges::copy(program_.children(program_.child(function, 1)), std::back_inserter(body));
  program_.set_children(program_.child(function, 1), body);

  emit(declare(Op::Let, {name(count), number(0)}));
  emit(declare(Op::Const, {name(id), call({name("setInterval"_name), function, delay()})}));
  if (random_.percent(30)) emit_expression(assign({name(handle(u"timer")), name(id)}));
}

void Generator::clear() {
  const auto emit_clear = [&](Symbol function, std::u16string_view prefix) {
    emit_expression(call({name(function), name(handle(prefix))}));
  };
  // Node itself hangs if a throw interrupts a batch of immediates and the next one is then cleared.
  if (!has(Throws) && maybe(Immediates, 35)) return emit_clear("clearImmediate"_name, u"immediate");
  if (maybe(Frames, 35))
    return emit_expression(call({name("cancelAnimationFrame"_name),
                                 binary(Op::Nullish, {name(handle(u"frame")), number(0)})}));
  if (maybe(Idle, 35))
    return emit_expression(call({name("cancelIdleCallback"_name),
                                 binary(Op::Nullish, {name(handle(u"idle")), number(0)})}));
  if (has(Timeouts) || has(Intervals)) emit_clear("clearTimeout"_name, u"timer");
}

void Generator::busy_wait() {
  if (context_.repeats > 3) return;
  const Symbol spin = shared(program_.symbols.intern(u"spin"), [&] {
    const Symbol clock = random_.pick({"Date"_name, "performance"_name});
    const auto now = [&] { return call({member(clock, "now"_name)}); };
    const NodeId body = node(
        Kind::Block, {declare(Op::Const, {name(u"end"), binary(Op::Add, {now(), name(u"ms")})}),
                      node(Kind::While, {binary(Op::Less, {now(), name(u"end")}), kNone})});
    prologue_.insert(prologue_.begin(),
                     declare(Op::Const, {name(u"spin"), arrow({name(u"ms")}, body)}));
  });
  emit_expression(
      call({name(spin), number(std::min(random_.pick({2, 2, 3, 4, 6, 12, 18}), longest_delay_))}));
}

// Enough at once to make a queue grow.
void Generator::burst() {
  if (context_.repeats > 1) return;
  const int count = random_.pick({3, 4, 5, 8, 12, 40, 70, 140});
  const NodeId function = arrow({}, node(Kind::Block, {log_label(u"b", name(u"i"))}));
  const NodeId step = maybe(Promises, 20)
                          ? call({member(numbered(u"p", shared_promise()), "then"_name), function,
                                  arrow({}, number(0))})
                          : defer(function);
  fuel_ -= 2 + count / 8;
  emit(counted_loop(Op::Let, program_.symbols.intern(u"i"), count, statement(step)));
}

// A function that schedules itself, far enough to reach the nesting clamp.
void Generator::relay() {
  if (context_.repeats > 1) return;
  const Symbol function = fresh(u"relay");
  const int length = random_.pick({2, 3, 5, 6, 7, 8, 9});
  const Nested nested(*this, false, length + 1);
  NodeId next = arrow({}, call({name(function), binary(Op::Add, {name(u"n"), number(1)})}));
  if (random_.percent(20)) next = arrow({}, defer(next));
  const std::size_t start = statements_.size();
  emit(log_label(u"R", name(u"n")));
  emit(when({binary(Op::Less, {name(u"n"), number(length)}), statement(defer(next))}));
  if (random_.percent(40)) some_actions();
  fuel_ -= 2;
  emit(declare(Op::Const, {name(function), arrow({name(u"n")}, block_from(start))}));
  emit_expression(call({name(function), number(0)}));
}

void Generator::immediate() {
  emit_with_handle(u"immediate", defer_by(Immediates, callback(u"S")));
}

void Generator::tick() { emit_expression(defer_by(Ticks, callback(u"N"))); }

void Generator::unref() {
  const Symbol method = random_.pick({"unref"_name, "unref"_name, "ref"_name});
  emit_expression(call_if_defined(handle(maybe(Immediates, 30) ? u"immediate" : u"timer"), method));
}

// The timer may be the one that is running, so this draws on the allowance.
void Generator::refresh() { emit_trigger(call_if_defined(handle(u"timer"), "refresh"_name), true); }

void Generator::frame() { emit_with_handle(u"frame", defer_by(Frames, callback(u"F"))); }

void Generator::idle() {
  const NodeId function = callback(u"D");
  const NodeId request = name("requestIdleCallback"_name);
  emit_with_handle(u"idle", random_.percent(35)
                                ? call({request, function,
                                        object("timeout"_name, number(random_.between(1, 5)))})
                                : call({request, function}));
}

}  // namespace loopcheck
