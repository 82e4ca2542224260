// Signals, posted tasks, emitters, and the start and end of a page or process.
#include <utility>

#include "properties/programs/generator.hpp"

namespace loopcheck {

Symbol Generator::controller() {
  const Symbol variable = numbered(u"controller", random_.below(handle_count_));
  return shared(variable, [&] {
    prologue_.push_back(
        declare(Op::Const, {name(variable), has(PostedTasks) ? js("new TaskController()")
                                                             : js("new AbortController()")}));
  });
}

NodeId Generator::signal() {
  if (has(Timeouts) && has(InnerTimers) && random_.percent(25)) {
    // In Node such a timeout does not keep the loop alive.
    const int millis = random_.pick({1, 1, 3});
    emit_expression(js("setTimeout(() => {}, $0)", {number(millis + 3)}));
    return js("AbortSignal.timeout($0)", {number(millis)});
  }
  if (random_.percent(20))
    return js("AbortSignal.any([$0.signal, $1.signal])", {name(controller()), name(controller())});
  return js("$0.signal", {name(controller())});
}

void Generator::use_signal() {
  switch (random_.below(6)) {
    case 0:
    case 1: return emit_expression(js("$0.abort($1)", {name(controller()), reason()}));
    case 2:
      if (!has(Events)) break;
      // An abort listener of the program's could otherwise see whether the engine has removed it
      // yet.
      {
        const Symbol own = fresh(u"remover");
        emit(declare(Op::Const, {name(own), js("new AbortController()")}));
        emit_trigger(js("$0.addEventListener(\"click\", $1, { signal: $2.signal })",
                        {event_target(), listener(u"L"), name(own)}));
        return emit_expression(defer(js("() => $0.abort()", {name(own)})));
      }
    case 3:
      if (has(TimersPromises) && has(SleepOptions) && has(Timeouts)) return abort_a_sleep();
      break;
    default: break;
  }
  emit_trigger(js("$0.addEventListener(\"abort\", $1)", {signal(), listener(u"aborted")}));
}

// Nothing says how many jobs these promises take, so no other job runs beside them.
void Generator::abort_a_sleep() {
  const Symbol timers = timers_module();
  const Symbol own = fresh(u"stopper");
  fuel_ -= 2;
  emit(declare(Op::Const, {name(own), js("new AbortController()")}));
  emit_expression(
      js("$0.setTimeout($1, 0, { signal: $2.signal }).then(() => { $3 }, (e) => { $4 })",
         {name(timers), number(random_.between(1, 4)), name(own), log_label(u"slept"),
          log_label(u"c", reason_text(u"e"))}));
  emit_expression(
      js("setTimeout(() => $0.abort(), $1)", {name(own), number(random_.between(1, 4))}));
}

void Generator::promised_interval() {
  fuel_ -= 2;
  emit_expression(
      js("(async () => { let runs = 0; for await (const item of $0.setInterval($1, 1)) { $2; if "
         "(++runs > 1) break; } })()",
         {name(timers_module()), number(random_.between(1, 3)), log_label(u"I")}));
}

NodeId Generator::task_priority() {
  return string(
      random_.pick<std::u16string_view>({u"background", u"user-visible", u"user-blocking"}));
}

void Generator::post_task() {
  if (random_.percent(12))
    return emit_expression(js("$0.setPriority($1)", {name(controller()), task_priority()}));
  std::vector<NodeId> options;
  const auto add = [&](Symbol key, NodeId value) {
    options.push_back(node(Kind::Property, {string(key), value}));
  };
  if (random_.percent(60)) add("priority"_name, task_priority());
  if (random_.percent(15)) add("delay"_name, number(random_.between(1, 3)));
  const bool has_signal = random_.percent(30);
  if (has_signal) add("signal"_name, js("$0.signal", {name(controller())}));
  PromiseExpression task = handler(u"posted", kNone, kNone);
  if (has(Async) && random_.percent(35))
    task.node = js("async () => { $0; await scheduler.yield(); return $1(); }",
                   {log_label(u"yield"), task.node});
  const NodeId posted =
      js("scheduler.postTask($0, $1)", {task.node, program_.add({.kind = Kind::Object}, options)});
  if (!has_signal) return consume({posted, task.may_reject});
  emit_expression(js("$0.catch((e) => { $1 })", {posted, log_label(u"c", reason_text(u"e"))}));
}

void Generator::listen_for_load() {
  emit_trigger(random_.percent(50) ? js("addEventListener(\"load\", $0)", {listener(u"load")})
                                   : js("document.addEventListener(\"DOMContentLoaded\", $0)",
                                        {listener(u"loaded")}));
}

void Generator::use_process() {
  switch (random_.below(8)) {
    case 0: return emit_expression(js("process.exitCode = $0", {number(random_.pick({0, 4, 9}))}));
    case 1:
      // Before the script is over, the rest of the program would be wasted.
      if (context_.depth > 1 && random_.percent(50))
        return emit_expression(js("process.exit($0)", {number(random_.pick({0, 5}))}));
      [[fallthrough]];
    case 2:
      --fuel_;
      return emit_trigger(
          js("process.on(\"exit\", (code) => { $0; process.nextTick(() => { $1 }); })",
             {log_label(u"exit", name(u"code")), log_label(u"never")}));
    default: {
      const bool may_throw = std::exchange(context_.may_throw, false);
      emit_trigger(js("process.once(\"beforeExit\", $0)", {listener(u"before")}));
      context_.may_throw = may_throw;
    }
  }
}

void Generator::use_emitter() {
  const Symbol emitter = shared_constant(u"emitter", [](Builder& build) {
    return build.node(Kind::New,
                      {build.call({build.name("require"_name), build.string(u"events")})});
  });
  switch (random_.below(5)) {
    case 0:
    case 1: {
      const bool may_throw = std::exchange(context_.may_throw, false);
      const Symbol method = random_.pick({"on"_name, "once"_name});
      emit_trigger(call({member(emitter, method), string("data"_name), listener(u"E")}));
      context_.may_throw = may_throw;
      return;
    }
    default: --fuel_; return emit_trigger(js("emitter.emit(\"data\")"));
  }
}

void Generator::use_timer_handle() {
  const Symbol timer = handle(u"timer");
  switch (random_.below(3)) {
    case 0: return emit(js("if ($0) clearTimeout(+$1);", {name(timer), name(timer)}));
    case 1: return emit_expression(js("$0?.close()", {name(timer)}));
    // The docs do not say what a timer that has fired answers.
    default: return emit(log_label(u"ref", js("setTimeout(() => {}, 1).hasRef()")));
  }
}

}  // namespace loopcheck
