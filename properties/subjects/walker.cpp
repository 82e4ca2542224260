// Statements, variables and arithmetic: just enough to arrange the calls.
#include "properties/subjects/walker.hpp"

#include <cmath>

#include "model/text.hpp"
#include "properties/subjects/typed_run.hpp"

namespace loopcheck {

Run run_typed(const Program& program, const Limits& limits) {
  Run run;
  run.trace.works.push_back({.api = "script"});
  run.trace.has_only_logs = true;
  typed::Walker(program, limits, run).run_to_end();
  return run;
}

namespace typed {

Walker::Walker(const Program& program, const Limits& limits, Run& run)
    : program_(program), run_(run), steps_left_(limits.steps) {}

void Walker::give_up(Ending ending, NodeId where) {
  if (run_.ending == Ending::Finished) {
    run_.ending = ending;
    run_.position = program_[where].position;
    run_.message = ending == Ending::Refused ? "this has no counterpart in the C++ API; "
                                               "docs/language.md lists what the cpp profile has"
                                             : "the program did not end within its budget of steps";
  }
  loop().stop();
  throw Stop{};
}

void Walker::log(std::string text, NodeId where) {
  if (run_.ending != Ending::Finished) return;
  steps_left_ -= std::ssize(text);
  run_.trace.events.push_back({.kind = EventKind::Log,
                               .work = 0,
                               .subject = static_cast<std::uint32_t>(run_.trace.logs.size()),
                               .line = program_[where].position.line,
                               .time = loop().now().count()});
  run_.trace.logs.push_back(std::move(text));
}

std::optional<NodeId> Walker::execute(NodeId statement, Scopes& scopes) {
  const NodeId first = child(statement, 0);
  switch (program_[statement].kind) {
    case Kind::Empty: break;
    case Kind::Block:
      for (Scopes inner = scopes; const NodeId part : program_.children(statement)) {
        if (const std::optional<NodeId> returned = execute(part, inner)) {
          scopes = inner;
          return returned;
        }
      }
      break;
    case Kind::ExpressionStatement: evaluate(first, scopes); break;
    case Kind::Declaration: {
      const Node& name = program_[child(first, 0)];
      if (program_[statement].op == Op::Var || program_[statement].child_count > 1 ||
          name.kind != Kind::Identifier)
        refuse(statement);
      scopes = std::make_shared<Scope>(Scope{name.name, {}, scopes});
      scopes->item = evaluate(child(first, 1), scopes);
      break;
    }
    case Kind::If:
      return execute(child(statement, evaluate_as<bool>(first, scopes) ? 1 : 2), scopes);
    case Kind::For: count_up(statement, scopes); break;
    case Kind::Throw: throw datum_of(evaluate(first, scopes), first);
    case Kind::Return: return first;
    default: refuse(statement);
  }
  return std::nullopt;
}

void Walker::count_up(NodeId statement, const Scopes& scopes) {
  if (program_[child(statement, 0)].kind != Kind::Declaration) refuse(statement);
  Scopes round = scopes;
  execute(child(statement, 0), round);
  while (evaluate_as<bool>(child(statement, 1), round)) {
    if (Scopes body = round; execute(child(statement, 3), body)) refuse(statement);
    // Each round has a counter of its own.
    round = std::make_shared<Scope>(*round);
    evaluate(child(statement, 2), round);
  }
}

Item& Walker::variable(NodeId name, const Scopes& scopes) {
  for (Scope* scope = scopes.get(); scope != nullptr; scope = scope->outer.get()) {
    if (program_[name].kind == Kind::Identifier && scope->name == program_[name].name)
      return scope->item;
  }
  refuse(name);
}

Item Walker::evaluate(NodeId expression, const Scopes& scopes) {
  if (--steps_left_ < 0 || run_.ending != Ending::Finished) give_up(Ending::OverBudget, expression);
  const Node& node = program_[expression];
  const NodeId first = child(expression, 0);
  switch (node.kind) {
    case Kind::Empty: return {};
    case Kind::Number: return node.number;
    case Kind::String: return datum(to_utf8(program_.text(expression)));
    case Kind::True:
    case Kind::False: return node.kind == Kind::True;
    case Kind::Identifier: return variable(expression, scopes);
    case Kind::Call: return evaluate_call(expression, scopes);
    case Kind::Member: return evaluate_member(expression, scopes);
    case Kind::Binary: return evaluate_binary(expression, scopes);
    case Kind::Array:
      if (node.child_count > 0) break;
      return std::make_shared<Handles::element_type>();
    case Kind::Unary:
      if (node.op != Op::Negate) break;
      return -evaluate_as<double>(first, scopes);
    case Kind::Update:
      if (auto* count = std::get_if<double>(&variable(first, scopes));
          count != nullptr && node.op == Op::Increment && !node.flags.prefix)
        return (*count)++;
      break;
    case Kind::Index: {
      const auto handles = evaluate_as<Handles>(first, scopes);
      return (*handles)[evaluate_as<double>(child(expression, 1), scopes)];
    }
    case Kind::Assign: {
      if (node.op != Op::None || program_[first].kind != Kind::Index) break;
      const auto handles = evaluate_as<Handles>(child(first, 0), scopes);
      const auto index = evaluate_as<double>(child(first, 1), scopes);
      const auto handle = evaluate_as<Handle>(child(expression, 1), scopes);
      return (*handles)[index] = handle;
    }
    default: break;
  }
  refuse(expression);
}

Item Walker::evaluate_binary(NodeId binary, const Scopes& scopes) {
  const auto left = evaluate_as<double>(child(binary, 0), scopes);
  const auto right = evaluate_as<double>(child(binary, 1), scopes);
  switch (program_[binary].op) {
    case Op::Add: return left + right;
    case Op::Multiply: return left * right;
    case Op::Remainder: return std::fmod(left, right);
    case Op::Less: return left < right;
    case Op::Greater: return left > right;
    default: refuse(binary);
  }
}

Item Walker::evaluate_member(NodeId member, const Scopes& scopes) {
  const Item object = evaluate(child(member, 0), scopes);
  const Symbol name = program_[member].name;
  if (const auto* sleep = std::get_if<Sleep>(&object)) {
    if (name == "promise"_name) return sleep->promise;
    if (name == "timer"_name) return sleep->timer;
  }
  if (const auto* pending = std::get_if<Pending>(&object);
      pending != nullptr && name == "promise"_name)
    return pending->promise;
  refuse(member);
}

Item Walker::evaluate_call(NodeId call, const Scopes& scopes) {
  const NodeId callee = child(call, 0);
  const Node& node = program_[callee];
  if (node.kind == Kind::Function && node.flags.async && program_[call].child_count == 1)
    return call_async(callee, scopes);
  if (node.kind == Kind::Identifier && node.name == "queueMicrotask"_name)
    return schedule(node.name, call, scopes);
  if (node.kind != Kind::Member) refuse(call);
  const Node& object = program_[child(callee, 0)];
  const Symbol owner = object.kind == Kind::Identifier ? object.name : Symbol{};
  if (owner == "cpp"_name) return call_loop(node.name, call, scopes);
  if (owner == "Promise"_name) return call_promise_static(node.name, call, scopes);
  if (owner != "console"_name) return call_promise_method(node.name, call, scopes);
  if (node.name != "log"_name) refuse(call);
  std::string line;
  for (const NodeId argument : program_.children(call).subspan(1)) {
    // A value may be an error, which console.log shows in another way than cpp.text.
    const Item item = evaluate(argument, scopes);
    if (program_[argument].kind == Kind::Identifier && std::holds_alternative<Datum>(item))
      refuse(argument);
    line += (line.empty() ? "" : " ") + datum_of(item, argument).text;
  }
  log(std::move(line), call);
  return {};
}

Item Walker::call_function(NodeId function, Scopes scopes, Item argument) {
  const NodeId parameters = child(function, 0);
  const Node& parameter = program_[child(parameters, 0)];
  if (program_[function].kind != Kind::Function || program_[function].flags.async ||
      program_[parameters].child_count > (parameter.kind == Kind::Identifier ? 1U : 0U))
    refuse(function);
  ++run_.callbacks;
  scopes = std::make_shared<Scope>(Scope{parameter.name, std::move(argument), std::move(scopes)});
  const NodeId body = child(function, 1);
  const NodeId result =
      program_[body].kind == Kind::Block ? execute(body, scopes).value_or(Program::kEmpty) : body;
  return evaluate(result, scopes);
}

Datum Walker::datum_of(const Item& item, NodeId where) {
  if (const auto* already = std::get_if<Datum>(&item)) return *already;
  if (const auto* number = std::get_if<double>(&item)) return datum(number_to_string(*number));
  if (const auto* truth = std::get_if<bool>(&item)) return datum(*truth ? "true" : "false");
  if (!std::holds_alternative<std::monostate>(item)) refuse(where);
  return datum("undefined");
}

Datum Walker::reason_of(const std::exception_ptr& error) const {
  try {
    std::rethrow_exception(error);
  } catch (const Datum& thrown) {
    return thrown;
  } catch (const AggregateError& aggregate) {
    std::string text = "AggregateError [";
    for (const std::exception_ptr& each : aggregate.errors) text += reason_of(each).text + ";";
    return datum(text + "]");
  } catch (const Cancelled&) {
    return datum("Cancelled");
  } catch (const TimedOut&) {
    return datum("TimedOut");
  } catch (const std::exception& other) {
    const std::string_view message = other.what();
    return datum(message.ends_with("with itself") ? "TypeError" : std::string(message));
  } catch (const Stop&) {
    return datum("");
  }
}

}  // namespace typed
}  // namespace loopcheck
