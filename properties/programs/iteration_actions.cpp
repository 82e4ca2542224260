// Async generators, `for await`, and promises that are not plain ones.
#include "properties/programs/generator.hpp"

namespace loopcheck {

NodeId Generator::async_generator() {
  const Nested nested(*this, true);
  --fuel_;
  const std::size_t start = statements_.size();
  emit(log_label(u"g"));
  const std::size_t body_start = statements_.size();
  for (int yields = random_.between(0, 3); yields > 0; --yields) {
    if (has_room() && random_.percent(25)) {
      // An array's iterator has no `throw`, and ECMA-262 changed what comes of that after Node 20.
      NodeId inner = iterable();
      if (has(Rejections) && program_[inner].kind == Kind::Array)
        inner = js("(function* () { for (const v of $0) yield v; })()", {inner});
      emit_expression(js("yield* $0", {inner}));
    } else {
      emit(log_label(u"y", js("yield $0", {resolution().node})));
    }
    if (random_.percent(30)) some_actions();
  }
  emit_ending();
  if (random_.percent(40)) {
    const NodeId body = block_from(body_start);
    emit(log_label(u"cleanup"));
    if (random_.percent(50)) await_something();
    emit(node(Kind::Try, {body, kNone, kNone, block_from(body_start)}));
  }
  return js("(async function* () { $0 })()", {block_from(start)});
}

// A promise in an array has no handler until its turn comes, so none of them is rejected.
NodeId Generator::iterable() {
  const auto item = [&] {
    return random_.percent(50) ? plain_value() : js("Promise.resolve($0)", {plain_value()});
  };
  switch (random_.below(has_room() ? 5 : 2)) {
    case 0: return js("[$0, $1]", {item(), item()});
    case 1:
      return js("(function* () { try { yield $0; yield $1; } finally { $2 } })()",
                {item(), item(), log_label(u"cleanup")});
    case 2: {
      --fuel_;
      const auto result = [&](NodeId plain) {
        return random_.percent(50) ? plain : js("Promise.resolve($0)", {plain});
      };
      return js(
          "({ left: 2, [Symbol.asyncIterator]() { return this; }, next() { $0; return $1; },"
          "   throw(e) { throw e; }, return() { $2; return $3; } })",
          {log_label(u"next"), result(js("({ value: this.left, done: this.left-- <= 0 })")),
           log_label(u"return"), result(js("({ done: true })"))});
    }
    default: return async_generator();
  }
}

void Generator::for_await() {
  const NodeId source = iterable();
  const Nested nested(*this, true, 3);
  --fuel_;
  const std::size_t start = statements_.size();
  emit(log_label(u"item", name(u"item")));
  if (context_.repeats <= 9) some_actions();
  if (random_.percent(35)) {
    emit(maybe(Rejections, 30) ? node(Kind::Throw, {reason()})
         : random_.percent(70) ? node(Kind::Break, {})
                               : node(Kind::Return, {kNone}));
  }
  consume({js("(async () => { for await (const item of $0) { $1 } $2 })()",
              {source, block_from(start), log_label(u"drained")}),
           has(Rejections)});
}

// The requests come faster than they are answered, so they queue up.
void Generator::generator_requests() {
  const NodeId generator = async_generator();
  const Symbol variable = fresh(u"generator");
  emit(declare(Op::Const, {name(variable), generator}));
  for (int requests = random_.between(1, 5); requests > 0; --requests) {
    NodeId request = js("$0.next($1)", {name(variable), plain_value()});
    if (random_.percent(25)) {
      request =
          js("$0.return($1)",
             {name(variable), random_.percent(50) ? plain_value() : js("Promise.resolve(7)")});
    } else if (maybe(Rejections, 15)) {
      request = js("$0.throw($1)", {name(variable), reason()});
    }
    const NodeId answered = js("$0.then((r) => { $1 }, (e) => { $2 })",
                               {request, log_label(u"answer", js("r.value + \",\" + r.done")),
                                log_label(u"c", reason_text(u"e"))});
    emit_expression(random_.percent(20) ? defer(arrow({}, answered)) : answered);
  }
  fuel_ -= 2;
}

Generator::PromiseExpression Generator::unusual_promise() {
  --fuel_;
  if (maybe(PromiseTry, 25)) {
    // It returns no promise, since ECMA-262 changed what that costs after Node 26.
    const bool throws = maybe(Rejections, 25);
    const NodeId logged = log_label(u"try");
    return {js("Promise.try(() => { $0; $1 })",
               {logged, throws ? node(Kind::Throw, {reason()})
                               : js("return $0;",
                                    {maybe(Thenables, 50) ? thenable().node : plain_value()})}),
            has(Rejections)};
  }
  if (has(AsyncGenerators) && maybe(FromAsync, 30)) {
    return {random_.percent(50) ? js("Array.fromAsync($0)", {iterable()})
                                : js("Array.fromAsync($0, (v) => { $1; return v; })",
                                     {iterable(), log_label(u"map")}),
            has(Rejections)};
  }
  if (!has(Subclasses)) return {js("Promise.resolve($0)", {plain_value()}), false};
  if (random_.percent(30)) {
    const bool throws = maybe(Rejections, 25);
    return {js("Promise.resolve({ get then() { $0; $1 } })",
               {log_label(u"get"), throws ? node(Kind::Throw, {reason()})
                                          : js("return (ok) => ok($0);", {plain_value()})}),
            throws};
  }
  const bool logs_then = random_.percent(50);
  const Symbol subclass = program_.symbols.intern(logs_then ? u"Traced" : u"Later");
  shared(subclass, [&] {
    classes_.push_back(
        logs_then
            ? js("class Traced extends Promise { then(ok, no) { $0; return super.then(ok, no); } }",
                 {log_label(u"then")})
            : js("class Later extends Promise {}"));
  });
  const PromiseExpression value = resolution();
  return {js("$0.resolve($1)", {name(subclass), value.node}), value.may_reject};
}

}  // namespace loopcheck
