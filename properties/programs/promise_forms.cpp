#include "properties/programs/forms.hpp"

namespace loopcheck {

std::vector<Form> promise_forms() {
  using enum Feature;
  const std::string report = R"(.then((v) => log("ok:" + v), (e) => log("no:" + (e.name ?? e)));)";
  // clang-format off
  std::vector<Form> forms{
      {"queueMicrotask", {Microtasks}, R"(queueMicrotask((...values) => { log("a" + values.length); queueMicrotask(() => log("c")); }); queueMicrotask(() => log("b"));)"},
      {"queueMicrotask, one function twice", {Microtasks}, R"(const twice = () => log("it"); queueMicrotask(twice); queueMicrotask(twice);)"},
      {"then without handlers", {Promises}, "Promise.resolve(1).then().then(null, 2)" + report},
      {"then twice on one promise", {Promises}, R"(let ok; const p = new Promise((f) => { ok = f; }); p.then(() => log("a")); p.then(() => log("b")); ok(); p.then(() => log("c"));)"},
      {"then returns a promise", {Promises}, "Promise.resolve().then(() => Promise.resolve(1))" + report},
      {"then throws", {Promises, Rejections}, R"(Promise.resolve().then(() => { throw "e"; }).then(() => log("never")))" + report},
      {"then returns itself", {Promises, Rejections}, "const p = Promise.resolve().then(() => p); p" + report},
      {"catch", {Promises, Rejections}, R"(Promise.reject("e").catch((e) => e + 1).catch(() => log("never")))" + report},
      {"resolve with a promise", {Promises}, "new Promise((ok) => ok(Promise.resolve(1)))" + report},
      {"resolve, then reject and throw", {Promises, Rejections}, R"(new Promise((ok, no) => { ok(Promise.resolve(1)); ok(2); no("e"); throw "f"; }))" + report},
      {"executor throws", {Promises, Rejections}, R"(new Promise(() => { log("executor"); throw "e"; }))" + report},
      {"reject with a promise", {Promises, Rejections}, R"(Promise.reject(Promise.resolve()).catch((e) => log(typeof e));)"},
      {"Promise.resolve of a promise", {Promises}, "Promise.resolve(Promise.resolve(1))" + report},
      {"thenable", {Promises, Thenables}, R"(Promise.resolve({ then(ok) { log("then"); ok(1); ok(2); } }))" + report},
      {"thenable gives a thenable", {Promises, Thenables}, "Promise.resolve({ then(ok) { ok({ then(inner) { inner(1); } }); ok(2); } })" + report},
      {"thenable throws", {Promises, Thenables, Rejections}, R"(Promise.resolve({ then() { throw "e"; } }))" + report},
      {"thenable throws too late", {Promises, Thenables, Rejections}, R"(Promise.resolve({ then(ok) { ok(1); throw "e"; } }))" + report},
      {"then that is no function", {Promises, Thenables}, R"(Promise.resolve({ then: 5 }).then((v) => log("ok" + v.then));)"},
      {"getter for then", {Promises, Thenables}, R"(Promise.resolve({ get then() { log("get"); return (ok) => ok(1); } }))" + report},
      {"getter for then, from a handler", {Promises, Thenables}, R"(Promise.resolve().then(() => ({ get then() { log("get"); return (ok) => ok(1); } })))" + report},
      {"getter for then throws", {Promises, Thenables, Rejections}, R"(Promise.resolve({ get then() { throw "e"; } }))" + report},
      {"subclass", {Promises, Subclasses}, R"(class Own extends Promise { then(a, b) { log("then"); return super.then(a, b); } } Promise.resolve(Own.resolve(1)))" + report},
      {"withResolvers", {Promises, WithResolvers}, "const { promise, resolve } = Promise.withResolvers(); resolve(1); promise" + report},
      {"Promise.try", {Promises, PromiseTry}, R"(Promise.try((v) => { log("try"); return v; }, 1))" + report},
      {"finally", {Promises, Finally}, R"(Promise.resolve(1).finally((...values) => { log("f" + values.length); return 2; }))" + report},
      {"finally after a rejection", {Promises, Finally, Rejections}, R"(Promise.reject("e").finally(() => log("f")))" + report},
      {"finally without a function", {Promises, Finally}, "Promise.resolve(1).finally()" + report},
      {"finally waits", {Promises, Finally}, R"(Promise.resolve(1).finally(() => Promise.resolve().then().then().then(() => log("cleaned"))))" + report},
      {"finally throws", {Promises, Finally, Rejections}, R"(Promise.resolve(1).finally(() => { throw "e"; }))" + report},
      {"finally rejects", {Promises, Finally, Rejections}, R"(Promise.resolve(1).finally(() => Promise.reject("e")))" + report},
      {"await", {Async}, R"((async () => { log("start"); await 0; log("a"); await Promise.resolve(); log("b"); })();)"},
      {"await a thenable", {Async, Thenables}, R"((async () => log("got" + (await { then(ok) { ok(1); } })))();)"},
      {"await a rejection", {Async, Rejections}, R"((async () => { try { await Promise.reject("e"); } finally { log("cleanup"); } })())" + report},
      {"async function returns a promise", {Async}, "(async () => Promise.resolve(1))()" + report},
      {"async generator", {Async, AsyncGenerators}, R"(const g = (async function* () { yield 1; yield* [2]; })(); for (const step of [g.next(), g.next(), g.return(3)]) step.then((r) => log("step" + r.value));)"},
      {"for await", {Async, AsyncGenerators}, R"((async () => { for await (const v of [Promise.resolve(1), 2]) { log("item" + v); if (v === 2) break; } log("left"); })();)"},
      {"Array.fromAsync", {Async, AsyncGenerators, FromAsync}, "Array.fromAsync([Promise.resolve(1), 2])" + report},
  };
  const std::vector<Form> inputs{
      {"nothing", {Rejections}, "[]"},
      {"values", {}, "[1, Promise.resolve(2)]"},
      {"a slow first input", {}, "[Promise.resolve().then(() => 1), 2]"},
      {"a set", {}, "new Set([1, 2])"},
      {"a thenable", {Thenables}, "[{ then(ok) { ok(1); } }, Promise.resolve().then().then(() => 2)]"},
      {"a rejection first", {Rejections}, R"([Promise.reject("e"), Promise.resolve().then(() => 2)])"},
      {"a rejection last", {Rejections}, R"([1, Promise.resolve().then(() => { throw "e"; })])"},
      {"only rejections", {Rejections}, R"([Promise.resolve().then(() => { throw "e"; }), Promise.reject("f")])"},
  };
  // clang-format on
  for (const std::string method : {"all", "allSettled", "any", "race"}) {
    for (Form form : inputs) {
      form.name = "Promise." + method + " of " + form.name;
      form.needs.insert(form.needs.end(), {Promises, Combinators});
      const char* value =
          method == "allSettled" ? "v.map((r) => r.status + r.value + r.reason)" : "v";
      form.text = "Promise." + method + "(" + form.text + R"().then((v) => log("ok:" + )" + value +
                  R"(), (e) => log("no:" + (e.errors ?? e)));)";
      forms.push_back(std::move(form));
    }
  }
  return forms;
}

}  // namespace loopcheck
