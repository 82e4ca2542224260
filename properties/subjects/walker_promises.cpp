// The calls of Promise, its combinators and coroutines.
#include "properties/subjects/walker.hpp"

namespace loopcheck::typed {

/// A program's function as a handler. In C++ its type says whether it returns a promise.
template <class Result>
class Walker::Handler {
 public:
  Handler(Walker& walker, NodeId function, Scopes scopes)
      : walker_(walker), function_(function), scopes_(std::move(scopes)), kept_(walker.token_) {}

  Result operator()() const { return call({}); }
  Result operator()(const Datum& value) const { return call(value); }
  Result operator()(const std::exception_ptr& error) const {
    return call(walker_.reason_of(error));
  }

 private:
  Result call(Item argument) const {
    const Item result = walker_.call_function(function_, scopes_, std::move(argument));
    if constexpr (std::is_same_v<Result, Datum>) {
      return walker_.datum_of(result, function_);
    } else {
      if (!std::holds_alternative<Result>(result)) walker_.refuse(function_);
      return std::get<Result>(result);
    }
  }

  Walker& walker_;
  NodeId function_;
  Scopes scopes_;
  std::shared_ptr<const int> kept_;
};

// Anything but a literal or its own parameter counts as a promise.
bool Walker::returns_a_promise(NodeId function) {
  if (program_[function].kind != Kind::Function) refuse(function);
  NodeId result = child(function, 1);
  if (program_[result].kind == Kind::Block) {
    const NodeId last = child(result, program_[result].child_count - 1);
    result = program_[last].kind == Kind::Return ? child(last, 0) : Program::kEmpty;
  }
  const Node& node = program_[result];
  if (node.kind == Kind::Identifier)
    return node.name != program_[child(child(function, 0), 0)].name;
  if (node.kind != Kind::Call) return node.kind == Kind::Member;
  const Symbol method = program_[child(result, 0)].name;
  return method != "log"_name && method != "text"_name;
}

template <class Attach>
Promise<Datum> Walker::with_handler(NodeId function, const Scopes& scopes, Attach attach) {
  return returns_a_promise(function) ? attach(Handler<Promise<Datum>>(*this, function, scopes))
                                     : attach(Handler<Datum>(*this, function, scopes));
}

Item Walker::call_promise_method(Symbol method, NodeId call, const Scopes& scopes) {
  const NodeId receiver = child(child(call, 0), 0);
  const NodeId first = child(call, 1);
  const std::size_t arguments = program_[call].child_count - 1;
  if (method == "then"_name && arguments == 1 && program_[first].kind == Kind::Member &&
      program_[first].name == "text"_name)
    return gather_as_text(receiver, scopes);

  const Item object = evaluate(receiver, scopes);
  if (const auto* pending = std::get_if<Pending>(&object)) {
    settle(pending->resolver, method, first, scopes);
    return {};
  }
  if (const auto* sleep = std::get_if<Promise<>>(&object);
      sleep != nullptr && method == "then"_name && arguments == 1)
    return with_handler(first, scopes, [&](const auto& handler) { return sleep->then(handler); });
  const auto* promise = std::get_if<Promise<Datum>>(&object);
  if (promise == nullptr) refuse(call);
  return with_handler(first, scopes, [&](const auto& handler) {
    if (method == "catch"_name) return promise->catch_error(handler);
    if (method == "finally"_name) return promise->finally(handler);
    if (method != "then"_name) refuse(call);
    if (arguments == 1) return promise->then(handler);
    return with_handler(child(call, 2), scopes,
                        [&](const auto& on_error) { return promise->then(handler, on_error); });
  });
}

void Walker::settle(const Resolver<Datum>& resolver, Symbol method, NodeId argument,
                    const Scopes& scopes) {
  const Item item = evaluate(argument, scopes);
  if (method == "reject"_name)
    return resolver.reject(std::make_exception_ptr(datum_of(item, argument)));
  if (method != "resolve"_name) refuse(argument);
  const auto* adopted = std::get_if<Promise<Datum>>(&item);
  adopted != nullptr ? resolver.resolve(*adopted) : resolver.resolve(datum_of(item, argument));
}

Item Walker::call_promise_static(Symbol method, NodeId call, const Scopes& scopes) {
  const NodeId first = child(call, 1);
  switch (method) {
    case "withResolvers"_name: return make_promise<Datum>(loop());
    case "resolve"_name: return resolved(loop(), datum_of(evaluate(first, scopes), first));
    case "reject"_name:
      return rejected<Datum>(loop(),
                             std::make_exception_ptr(datum_of(evaluate(first, scopes), first)));
    case "race"_name: return race(loop(), promises_in(first, scopes));
    case "any"_name: return any(loop(), promises_in(first, scopes));
    default: refuse(call);
  }
}

std::vector<Promise<Datum>> Walker::promises_in(NodeId list, const Scopes& scopes) {
  if (program_[list].kind != Kind::Array) refuse(list);
  std::vector<Promise<Datum>> promises;
  for (const NodeId element : program_.children(list))
    promises.push_back(evaluate_as<Promise<Datum>>(element, scopes));
  return promises;
}

// These two give promises of other types, so they come with `.then(cpp.text)`.
Promise<Datum> Walker::gather_as_text(NodeId combinator_call, const Scopes& scopes) {
  const NodeId callee = child(combinator_call, 0);
  const Symbol method = program_[callee].name;
  if (program_[combinator_call].kind != Kind::Call ||
      program_[child(callee, 0)].name != "Promise"_name ||
      (method != "all"_name && method != "allSettled"_name))
    refuse(combinator_call);
  const std::vector<Promise<Datum>> inputs = promises_in(child(combinator_call, 1), scopes);
  const auto as_list = [this](auto text_of) {
    return [this, text_of](const auto& entries) {
      std::string text = "[";
      for (const auto& entry : entries) text += text_of(entry) + ";";
      return datum(text + "]");
    };
  };
  if (method == "all"_name)
    return all(loop(), inputs).then(as_list([](const Datum& value) { return value.text; }));
  return all_settled(loop(), inputs).then(as_list([this](const Settled<Datum>& one) {
    return one.value ? "fulfilled " + one.value->text : "rejected " + reason_of(one.error).text;
  }));
}

// An await has to be a statement of the function's own block, or the whole value of a `const` or a
// `return` there.
Promise<Datum> Walker::call_async(NodeId function, Scopes scopes) {
  const NodeId body = child(function, 1);
  if (program_[body].kind != Kind::Block || program_[child(function, 0)].child_count > 0)
    refuse(function);
  const std::shared_ptr<const int> kept = token_;
  Item result;
  for (const NodeId statement : program_.children(body)) {
    const Kind kind = program_[statement].kind;
    const NodeId first = child(statement, 0);
    const NodeId value = kind == Kind::Declaration ? child(first, 1) : first;
    if (program_[value].kind != Kind::Await) {
      const std::optional<NodeId> returned = execute(statement, scopes);
      if (!returned) continue;
      result = evaluate(*returned, scopes);
      break;
    }
    if (kind != Kind::Declaration && kind != Kind::Return && kind != Kind::ExpressionStatement)
      refuse(statement);
    Item awaited = evaluate(child(value, 0), scopes);
    Item got;
    if (const auto* sleep = std::get_if<Promise<>>(&awaited)) {
      co_await *sleep;
    } else if (auto* promise = std::get_if<Promise<Datum>>(&awaited)) {
      Datum outcome = co_await std::move(*promise);
      got = std::move(outcome);
    } else {
      refuse(value);
    }
    if (kind == Kind::Declaration)
      scopes = std::make_shared<Scope>(Scope{program_[child(first, 0)].name, got, scopes});
    if (kind != Kind::Return) continue;
    result = std::move(got);
    break;
  }
  if (const auto* adopted = std::get_if<Promise<Datum>>(&result)) co_return *adopted;
  co_return datum_of(result, function);
}

}  // namespace loopcheck::typed
