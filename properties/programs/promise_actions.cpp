#include "properties/programs/generator.hpp"

namespace loopcheck {

void Generator::microtask() { emit_expression(defer_by(Microtasks, callback(u"m"))); }

void Generator::chain() { consume(link(promise())); }

// A plain chain beside other work shows a job too many or too few.
void Generator::ruler() {
  NodeId result = call({member("Promise"_name, "resolve"_name)});
  for (int links = random_.between(2, 5); links > 0; --links) {
    result = call({member(result, "then"_name), arrow({}, node(Kind::Block, {log_label(u"r")}))});
  }
  fuel_ -= 2;
  emit_expression(result);
}

void Generator::async_call() { consume(async_function_call()); }

void Generator::consume(PromiseExpression promise) {
  if (promise.may_reject && (context_.in_listener || !maybe(UnhandledRejections, 50))) {
    promise.node =
        call({member(promise.node, "catch"_name),
              arrow({name(u"e")}, node(Kind::Block, {log_label(u"c", reason_text(u"e"))}))});
  }
  emit_expression(promise.node);
}

// Promises that any callback may attach to or settle: p0 with resolve0 and reject0, and so on.
std::size_t Generator::shared_promise() {
  const std::size_t index = random_.below(handle_count_);
  const Symbol variable = numbered(u"p", index);
  shared(variable, [&] {
    const Symbol resolve = numbered(u"resolve", index);
    const Symbol reject = numbered(u"reject", index);
    if (has(WithResolvers)) {
      const auto part = [&](Symbol key, Symbol local) {
        return node(Kind::Property, {string(key), name(local)});
      };
      prologue_.push_back(
          declare(Op::Const,
                  {node(Kind::Object, {part("promise"_name, variable),
                                       part("resolve"_name, resolve), part("reject"_name, reject)}),
                   call({member("Promise"_name, "withResolvers"_name)})}));
    } else {
      for (const Symbol function : {resolve, reject})
        variables_.push_back(node(Kind::Declarator, {name(function), kNone}));
      const NodeId body = node(Kind::Block, {statement(assign({name(resolve), name(u"ok")})),
                                             statement(assign({name(reject), name(u"no")}))});
      prologue_.push_back(declare(
          Op::Const, {name(variable), node(Kind::New, {name("Promise"_name),
                                                       arrow({name(u"ok"), name(u"no")}, body)})}));
    }
    if (has(Rejections) && !maybe(UnhandledRejections, 70)) {
      prologue_.push_back(
          statement(call({member(variable, "catch"_name), arrow({}, node(Kind::Block, {}))})));
    }
  });
  return index;
}

void Generator::settle_shared() {
  const std::size_t index = shared_promise();
  if (maybe(Rejections, 25))
    return emit_expression(call({name(numbered(u"reject", index)), reason()}));
  // A promise that is passed to a call that comes too late has no handler, so it must not reject.
  NodeId value = plain_value();
  if (random_.percent(30)) {
    const std::size_t other = shared_promise();
    if (other < index || (other == index ? has(Rejections) : adopts_in_circles_))
      value = name(numbered(u"p", other));
  } else if (maybe(Thenables, 30)) {
    value = thenable().node;
  }
  emit_expression(call({name(numbered(u"resolve", index)), value}));
}

void Generator::await_something() {
  const PromiseExpression awaited = resolution();
  const NodeId logged = log_label(u"w", node(Kind::Await, {awaited.node}));
  --fuel_;
  if (!awaited.may_reject || random_.percent(40)) return emit(logged);
  emit(node(Kind::Try, {node(Kind::Block, {logged}), name(u"e"),
                        node(Kind::Block, {log_label(u"caught", reason_text(u"e"))}), kNone}));
}

Generator::PromiseExpression Generator::promise() {
  const Nested nested(*this, false);
  PromiseExpression result = promise_source();
  while (has(Promises) && has_room() && random_.percent(40)) result = link(result);
  return result;
}

Generator::PromiseExpression Generator::promise_source() {
  switch (has_room() ? random_.below(has(Subclasses) || has(PromiseTry) || has(FromAsync) ? 13 : 10)
                     : 0) {
    case 1:
    case 2:
      if (has(Promises)) return {name(numbered(u"p", shared_promise())), has(Rejections)};
      break;
    case 3: return constructed_promise();
    case 4:
      if (has(Async)) return async_function_call();
      break;
    case 5:
    case 6:
      if (has(Combinators)) return combinator();
      break;
    case 7:
      if (has(Fetch) || has(Io) || has(TimersPromises)) return host_promise();
      break;
    case 8:
      if (has(Thenables))
        return {call({member("Promise"_name, "resolve"_name), thenable().node}), has(Rejections)};
      break;
    case 10:
    case 11:
    case 12: return unusual_promise();
    default: break;
  }
  if (maybe(Rejections, 30)) return {call({member("Promise"_name, "reject"_name), reason()}), true};
  return {call({member("Promise"_name, "resolve"_name), plain_value()}), false};
}

Generator::PromiseExpression Generator::constructed_promise() {
  --fuel_;
  const std::size_t start = statements_.size();
  PromiseExpression value{kNone, true};
  if (maybe(Rejections, 20)) {
    emit_expression(call({name(u"no"), reason()}));
  } else {
    value = resolution();
    emit_expression(call({name(u"ok"), value.node}));
  }
  if (random_.percent(25))
    emit_expression(call({name(random_.pick<std::u16string_view>({u"ok", u"no"})), reason()}));
  if (random_.percent(50)) {
    emit_expression(defer(arrow({}, block_from(start))));
  } else if (maybe(Rejections, 20)) {
    if (random_.percent(50)) statements_.resize(start);
    emit(node(Kind::Throw, {reason()}));
    value.may_reject = true;
  }
  return {
      node(Kind::New, {name("Promise"_name), arrow({name(u"ok"), name(u"no")}, block_from(start))}),
      value.may_reject};
}

Generator::PromiseExpression Generator::async_function_call() {
  const Nested nested(*this, true);
  --fuel_;
  const std::size_t start = statements_.size();
  emit(log_label(u"a"));
  if (random_.percent(60)) await_something();
  some_actions();
  emit_ending();
  return {call({arrow({}, block_from(start), true)}), has(Rejections)};
}

Generator::PromiseExpression Generator::combinator() {
  const Symbol method = random_.pick({"all"_name, "allSettled"_name, "race"_name, "any"_name});
  std::vector<NodeId> inputs;
  bool may_reject = false;
  for (int count = random_.pick({0, 1, 2, 2, 2, 3}); count > 0; --count) {
    const PromiseExpression input = resolution();
    inputs.push_back(input.node);
    may_reject |= input.may_reject;
  }
  if (inputs.empty() && method == "any"_name) {
    may_reject = has(Rejections);
    if (!may_reject) inputs.push_back(plain_value());
  }
  --fuel_;
  return {call({member("Promise"_name, method), program_.add({.kind = Kind::Array}, inputs)}),
          may_reject};
}

Generator::PromiseExpression Generator::link(PromiseExpression source) {
  if (maybe(Finally, 30)) {
    const PromiseExpression cleanup = handler(u"f", kNone, kNone);
    return {call({member(source.node, "finally"_name), cleanup.node}),
            source.may_reject || cleanup.may_reject};
  }
  const auto on_rejected = [&] { return handler(u"c", name(u"e"), reason_text(u"e")); };
  if (maybe(Rejections, 20)) {
    const PromiseExpression recovery = on_rejected();
    return {call({member(source.node, "catch"_name), recovery.node}), recovery.may_reject};
  }
  if (random_.percent(4)) return {call({member(source.node, "then"_name)}), source.may_reject};
  const PromiseExpression next =
      random_.percent(50) ? handler(u"t", name(u"v"), name(u"v")) : handler(u"t", kNone, kNone);
  if (!source.may_reject || random_.percent(70)) {
    return {call({member(source.node, "then"_name), next.node}),
            source.may_reject || next.may_reject};
  }
  const PromiseExpression recovery = on_rejected();
  return {call({member(source.node, "then"_name), next.node, recovery.node}),
          next.may_reject || recovery.may_reject};
}

Generator::PromiseExpression Generator::handler(std::u16string_view prefix, NodeId parameter,
                                                NodeId detail) {
  const bool async = maybe(Async, 10);
  const Nested nested(*this, async);
  --fuel_;
  const std::size_t start = statements_.size();
  emit(log_label(prefix, detail));
  some_actions();
  const bool may_reject = emit_ending() || (async && has(Rejections));
  return {parameter == kNone ? arrow({}, block_from(start), async)
                             : arrow({parameter}, block_from(start), async),
          may_reject};
}

bool Generator::emit_ending() {
  if (maybe(Rejections, 12)) {
    emit(node(Kind::Throw, {reason()}));
    return true;
  }
  if (random_.percent(55)) return false;
  const PromiseExpression value = resolution();
  emit(node(
      Kind::Return,
      {context_.in_async && random_.percent(30) ? node(Kind::Await, {value.node}) : value.node}));
  return value.may_reject;
}

Generator::PromiseExpression Generator::thenable() {
  const Nested nested(*this, false);
  --fuel_;
  const std::size_t start = statements_.size();
  emit(log_label(u"then"));
  const bool rejects = maybe(Rejections, 25);
  const NodeId settle =
      rejects ? call({name(u"no"), reason()})
              : call({name(u"ok"),
                      has_room() && random_.percent(15) ? thenable().node : plain_value()});
  emit_expression(random_.percent(25) ? defer(arrow({}, settle)) : settle);
  if (random_.percent(15)) emit_expression(call({name(u"ok"), plain_value()}));
  if (maybe(Rejections, 15)) emit(node(Kind::Throw, {reason()}));
  const NodeId method =
      program_.add({.kind = Kind::Function, .flags = {.method = true}},
                   {node(Kind::Parameters, {name(u"ok"), name(u"no")}), block_from(start)});
  return {object("then"_name, method), has(Rejections)};
}

Generator::PromiseExpression Generator::resolution() {
  if (maybe(Thenables, 20)) return thenable();
  if (random_.percent(55)) return promise();
  return {plain_value(), false};
}

}  // namespace loopcheck
