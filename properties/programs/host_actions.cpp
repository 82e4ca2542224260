#include "properties/programs/generator.hpp"

namespace loopcheck {

namespace {

NodeId require_module(Builder& build, Symbol module) {
  return build.call({build.name("require"_name), build.string(module)});
}
NodeId require_fs(Builder& build) { return require_module(build, "fs"_name); }

}  // namespace

void Generator::listen_for_errors() {
  const bool in_node = profile_ == Profile::Node;
  const auto listen = [&](Symbol event, std::u16string_view prefix, NodeId detail) {
    // A throw from one of these listeners is fatal in Node.
    context_.may_throw = !in_node;
    NodeId function = listener(prefix, name(u"e"), detail);
    // What this listener rejects is reported before any job can adopt it, which calls it again.
    if (event == "rejectionHandled"_name)
      function =
          arrow({}, node(Kind::Block, {log_label(prefix), limited(statement(call({function})))}));
    context_.may_throw = true;
    prologue_.push_back(
        statement(call({in_node ? member("process"_name, "on"_name) : name("addEventListener"_name),
                        string(event), function})));
  };
  // Without a listener of its own, Node treats an unhandled rejection as an uncaught exception.
  const bool as_exception =
      in_node && may_be_fatal_ && has(UnhandledRejections) && random_.percent(15);
  if ((has(Throws) || as_exception) && !has(FatalErrors)) {
    listen(in_node ? "uncaughtException"_name : "error"_name, u"error",
           reason_text(u"e", in_node ? Symbol{} : "error"_name));
  }
  if (has(UnhandledRejections) && !as_exception) {
    listen(in_node ? "unhandledRejection"_name : "unhandledrejection"_name, u"unhandled",
           reason_text(u"e", in_node ? Symbol{} : "reason"_name));
    listen(in_node ? "rejectionHandled"_name : "rejectionhandled"_name, u"handled", kNone);
  }
}

void Generator::reject_unhandled() {
  const Symbol lost = handle(u"lost");
  if (random_.percent(55))
    return emit_trigger(
        assign({name(lost), call({member("Promise"_name, "reject"_name), reason()})}));
  emit(when({name(lost), statement(call({member(lost, "catch"_name),
                                         arrow({}, node(Kind::Block, {log_label(u"late")}))}))}));
}

void Generator::io() {
  const Symbol fs = shared_constant(u"fs", require_fs);
  emit_expression(call({member(fs, random_.pick({"stat"_name, "readFile"_name})),
                        name("__filename"_name), callback(u"io")}));
}

Symbol Generator::timers_module() {
  return shared_constant(
      u"timers", [](Builder& build) { return require_module(build, "timers/promises"_name); });
}

Generator::PromiseExpression Generator::host_promise() {
  --fuel_;
  if (has(TimersPromises) && (!has(Io) || random_.percent(50))) {
    const Symbol timers = timers_module();
    if (random_.percent(20))
      return {random_.percent(50) || !has(InnerTimers) ? js("timers.scheduler.yield()")
                                                       : js("timers.scheduler.wait(2)"),
              false};
    if (random_.percent(40))
      return {call({member(timers, "setImmediate"_name), plain_value()}), false};
    return {call({member(timers, "setTimeout"_name), number(random_.between(1, 5)), plain_value()}),
            false};
  }
  const NodeId request =
      has(Fetch) ? call({name("fetch"_name), string(u"data:,")})
                 : call({member(member(shared_constant(u"fs", require_fs), "promises"_name),
                                "readFile"_name),
                         name("__filename"_name)});
  // What was read is never passed on.
  return {call({member(request, "then"_name), arrow({}, node(Kind::Block, {log_label(u"io")}))}),
          false};
}

Symbol Generator::channel() {
  const Symbol variable =
      numbered(u"channel", random_.below(std::min<std::size_t>(handle_count_, 2)));
  if (profile_ == Profile::Node) {
    // In Bun and Deno, ports lack `on` until this module is loaded.
    shared_constant(u"MessageChannel", [](Builder& build) {
      return build.member(require_module(build, "worker_threads"_name), "MessageChannel"_name);
    });
  }
  return shared(variable, [&] {
    prologue_.push_back(
        declare(Op::Const, {name(variable), node(Kind::New, {name("MessageChannel"_name)})}));
    if (profile_ == Profile::Node) {
      // An open port would keep a real process alive.
      const NodeId closing =
          arrow({}, call({member(member(variable, "port1"_name), "close"_name)}));
      prologue_.push_back(statement(call({name("setTimeout"_name), closing, number(25)})));
    }
    if (random_.percent(70)) {
      listen_to_port(variable, "port1"_name);
      prologue_.push_back(statements_.back());
      statements_.pop_back();
    }
  });
}

void Generator::listen_to_port(Symbol channel_name, Symbol end) {
  const NodeId target = member(channel_name, end);
  if (profile_ == Profile::Node && random_.percent(50)) {
    const Symbol method = random_.pick({"on"_name, "on"_name, "once"_name});
    return emit_trigger(call({member(target, method), string("message"_name),
                              listener(u"P", name(u"data"), name(u"data"))}));
  }
  const NodeId function = listener(u"P", name(u"e"), member(name(u"e"), "data"_name));
  emit_trigger(random_.percent(70) ? assign({member(target, "onmessage"_name), function})
                                   : call({member(target, "addEventListener"_name),
                                           string("message"_name), function}));
}

void Generator::use_port() {
  const Symbol variable = channel();
  const bool forward = random_.percent(80);
  const Symbol receiver = forward ? "port1"_name : "port2"_name;
  const auto method = [&](Symbol name) { return member(member(variable, receiver), name); };
  switch (random_.below(12)) {
    case 0:
    case 1: return listen_to_port(variable, receiver);
    case 2: return emit_expression(call({method("start"_name)}));
    case 3:
      return emit_expression(call(
          {member(member(variable, random_.pick({"port1"_name, "port2"_name})), "close"_name)}));
    case 4:
      if (profile_ == Profile::Node)
        return emit_trigger(call({method("on"_name), string("close"_name), listener(u"closed")}));
      [[fallthrough]];
    default:
      --fuel_;
      emit_trigger(
          call({member(member(variable, forward ? "port2"_name : "port1"_name), "postMessage"_name),
                number(static_cast<double>(++names_))}));
  }
}

void Generator::window_message() {
  const auto listen = [&] {
    return call({name("addEventListener"_name), string("message"_name),
                 listener(u"W", name(u"e"), member(name(u"e"), "data"_name))});
  };
  shared("postMessage"_name, [&] {
    const NodeId first = listen();
    prologue_.push_back(statement(first));
  });
  --fuel_;
  emit_trigger(random_.percent(15) ? listen()
                                   : call({name("postMessage"_name),
                                           number(static_cast<double>(++names_)), string(u"*")}));
}

NodeId Generator::event_target() {
  const Symbol target = shared(program_.symbols.intern(u"target"), [&] {
    if (profile_ == Profile::Node) {
      return prologue_.push_back(
          declare(Op::Const, {name(u"target"), node(Kind::New, {name("EventTarget"_name)})}));
    }
    prologue_.push_back(declare(
        Op::Const,
        {name(u"target"), call({member("document"_name, "createElement"_name), string(u"div")})}));
    prologue_.push_back(statement(
        call({member(member("document"_name, "body"_name), "appendChild"_name), name(u"target")})));
    for (int clicks = has(Clicks) ? random_.between(1, 2) : 0; clicks > 0; --clicks) {
      clicks_.push_back(
          program_.add({.kind = Kind::Click, .number = static_cast<double>(random_.between(0, 6))},
                       {name(u"target")}));
    }
  });
  return name(target);
}

void Generator::listen_to_event() {
  NodeId target = event_target();
  if (profile_ == Profile::Browser && random_.percent(30))
    target = member("document"_name, "body"_name);
  NodeId function = listener(u"L");
  if (random_.percent(40)) function = assign({name(handle(u"listener")), function});
  const NodeId add = member(target, "addEventListener"_name);
  emit_trigger(random_.percent(25) ? call({add, string("click"_name), function,
                                           object(random_.pick({"once"_name, "capture"_name}),
                                                  node(Kind::True, {}))})
                                   : call({add, string("click"_name), function}));
}

void Generator::use_event() {
  const std::size_t choice = random_.below(8);
  if (choice < 4) return listen_to_event();
  if (choice == 4) {
    const Symbol function = handle(u"listener");
    return emit(
        when({name(function), statement(call({member(event_target(), "removeEventListener"_name),
                                              string("click"_name), name(function)}))}));
  }
  if (profile_ == Profile::Browser && random_.percent(50))
    return emit_trigger(call({member(event_target(), "click"_name)}));
  emit_trigger(call({member(event_target(), "dispatchEvent"_name),
                     node(Kind::New, {name("Event"_name), string("click"_name)})}));
}

std::size_t Generator::observed_node() {
  const std::size_t index = random_.below(handle_count_);
  const Symbol text = numbered(u"text", index);
  shared(text, [&] {
    const Symbol observer = numbered(u"observer", index);
    prologue_.push_back(
        declare(Op::Const,
                {name(text), call({member("document"_name, "createTextNode"_name), string(u"")})}));
    const NodeId function =
        listener(u"O", name(u"records"), member(name(u"records"), "length"_name));
    prologue_.push_back(declare(
        Op::Const, {name(observer), node(Kind::New, {name("MutationObserver"_name), function})}));
    prologue_.push_back(statement(call({member(observer, "observe"_name), name(text),
                                        object("characterData"_name, node(Kind::True, {}))})));
  });
  return index;
}

void Generator::mutate() {
  const std::size_t index = observed_node();
  if (random_.percent(12)) {
    return emit_expression(
        call({member(numbered(u"observer", index),
                     random_.pick({"takeRecords"_name, "takeRecords"_name, "disconnect"_name}))}));
  }
  --fuel_;
  emit_trigger(assign({member(numbered(u"text", index), "data"_name), string(fresh(u"d"))}));
}

}  // namespace loopcheck
