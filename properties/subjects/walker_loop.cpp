// The calls of Loop, and the code that an embedder has around it.
#include <cmath>

#include "properties/subjects/walker.hpp"

namespace loopcheck::typed {

using std::chrono::microseconds;

void Walker::run_to_end() {
  has_real_clock_ = starts_with_call_of("use_real_clock"_name);
  loop_ = has_real_clock_ ? std::make_unique<Loop>(real_clock_)
                          : std::make_unique<Loop>(Clock::Virtual);
  loop().on_unhandled_rejection(
      [this](const Rejection& rejection) { log("unhandled " + reason_of(rejection.error).text); });
  const auto catching = [this](const auto& action) {
    try {
      action();
    } catch (...) {
      log("uncaught " + reason_of(std::current_exception()).text);
    }
  };
  catching([this] {
    Scopes none;
    if (execute(program_.root, none)) refuse(program_.root);
  });
  const bool by_steps = starts_with_call_of("drive_by_steps"_name);
  while (run_.ending == Ending::Finished && loop().is_alive()) {
    catching([&] {
      const detail::AtExit stopped([this] { is_stopping_ = false; });
      if (--steps_left_ < 0) give_up(Ending::OverBudget, Program::kEmpty);
      drive(by_steps);
    });
  }
  const std::int64_t end = loop().now().count();
  if (run_.ending != Ending::Finished) return loop_.reset();
  const std::string_view complaint = destroy_the_loop();
  if (complaint.empty()) return;
  run_.trace.events.push_back(
      {EventKind::Log, {}, 0, static_cast<std::uint32_t>(run_.trace.logs.size()), 0, end});
  run_.trace.logs.emplace_back(complaint);
}

void Walker::drive(bool by_steps) {
  if (!by_steps) {
    loop().run();
    if (!is_stopping_ && loop().is_alive()) log("(run returned although the loop was alive)");
    return;
  }
  loop().checkpoint();
  if (!loop().is_alive()) return;
  const std::optional<microseconds> deadline = loop().next_deadline();
  if (!deadline) return log("(the loop was alive and had no deadline)");
  has_real_clock_ ? real_clock_.wait_until(*deadline) : loop().advance(*deadline - loop().now());
  is_stopping_ = false;
  loop().step();
}

bool Walker::starts_with_call_of(Symbol method) {
  for (const NodeId statement : program_.children(program_.root)) {
    const Node& callee = program_[child(child(statement, 0), 0)];
    if (callee.kind != Kind::Member) break;
    if (callee.name == method) return true;
    if (callee.name != "use_real_clock"_name && callee.name != "drive_by_steps"_name) break;
  }
  return false;
}

std::chrono::milliseconds Walker::delay_of(NodeId expression, const Scopes& scopes) {
  const auto amount = evaluate_as<double>(expression, scopes);
  if (std::isnan(amount) || std::abs(amount) > 0x1p40) refuse(expression);
  return std::chrono::milliseconds(static_cast<std::int64_t>(amount));
}

Handle Walker::handle_of(NodeId expression, const Scopes& scopes) {
  return evaluate_as<Handle>(expression, scopes);
}

Item Walker::call_loop(Symbol method, NodeId call, const Scopes& scopes) {
  const NodeId first = child(call, 1);
  const NodeId second = child(call, 2);
  switch (method) {
    case "use_real_clock"_name:
      if (!has_real_clock_) refuse(call);
      real_clock_.wake_period =
          microseconds(std::max<std::int64_t>(delay_of(first, scopes).count(), 1));
      return {};
    case "drive_by_steps"_name: return {};
    case "stop"_name:
      loop().stop();
      is_stopping_ = true;
      return {};
    case "work"_name: {
      const microseconds duration(std::max<std::int64_t>(delay_of(first, scopes).count(), 0));
      has_real_clock_ ? void(real_clock_.time += duration) : loop().advance(duration);
      return {};
    }
    case "text"_name: return datum_of(evaluate(first, scopes), first);
    case "cancel"_name: return loop().cancel(handle_of(first, scopes));
    case "restart"_name: {
      const Handle handle = handle_of(first, scopes);
      return loop().restart(handle, delay_of(second, scopes));
    }
    case "set_keeps_alive"_name: {
      const Handle handle = handle_of(first, scopes);
      return loop().set_keeps_alive(handle, evaluate_as<bool>(second, scopes));
    }
    case "start_sleep"_name: return start_sleep(loop(), delay_of(first, scopes));
    case "timeout"_name: {
      const auto promise = evaluate_as<Promise<Datum>>(first, scopes);
      return timeout(promise, delay_of(second, scopes));
    }
    default: return schedule(method, call, scopes);
  }
}

Item Walker::schedule(Symbol method, NodeId call, const Scopes& scopes) {
  const bool has_delay = method == "set_timeout"_name || method == "set_interval"_name;
  if (program_[call].child_count != (has_delay ? 3 : 2)) refuse(call);
  const auto delay = has_delay ? delay_of(child(call, 1), scopes) : std::chrono::milliseconds(0);
  const NodeId function = program_.children(call).back();
  const Turn turn = method == "queueMicrotask"_name ? Turn::Microtask : Turn::Task;
  const auto hand_over = [&](auto callback) -> Item {
    switch (method) {
      case "queue_task"_name: return loop().queue_task(std::move(callback));
      case "set_timeout"_name: return loop().set_timeout(delay, std::move(callback));
      case "set_interval"_name: return loop().set_interval(delay, std::move(callback));
      case "queueMicrotask"_name: loop().queue_microtask(std::move(callback)); break;
      default:
        function % 2 == 0 ? loop().post(std::move(callback))
                          : void(loop().remote().post(std::move(callback)));
    }
    return {};
  };
  if (method == "request_frame"_name) {
    return loop().request_frame([this, function, scopes, kept = token_](microseconds time) {
      run_callback(Turn::Frame, function, scopes,
                   static_cast<double>(time.count()) / kMicrosPerMilli);
    });
  }
  // The loop stores a callback in place if it is small, and in its pool if not.
  const auto large = [this, turn, function, scopes, kept = token_] {
    run_callback(turn, function, scopes);
  };
  if (steps_left_ % 2 == 0) return hand_over(large);
  return hand_over([small = std::make_shared<decltype(large)>(large)] { (*small)(); });
}

void Walker::run_callback(Turn turn, NodeId function, const Scopes& scopes, Item argument) {
  if (turn == Turn::Task && is_stopping_ && !in_frame_) log("(a task ran after stop)", function);
  if (turn != Turn::Microtask) in_frame_ = turn == Turn::Frame;
  call_function(function, scopes, std::move(argument));
}

}  // namespace loopcheck::typed
