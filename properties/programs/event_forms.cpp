#include "properties/programs/forms.hpp"

namespace loopcheck {

std::vector<Form> event_forms() {
  using enum Feature;
  constexpr auto kAny = Form::Use::Everywhere;
  // clang-format off
  const std::string target = R"(const t = new EventTarget(); const fire = () => t.dispatchEvent(new Event("x", { cancelable: true })); )";
  const std::string nested = R"(const outer = document.createElement("div"), inner = outer.appendChild(document.createElement("p")); )";
  const std::string observer = nested + R"(const o = new MutationObserver((records, self) => log("seen:" + records.map((r) => r.type) + (self === o))); )";
  const std::string emitter = R"(const emitter = new (require("events"))(); )";
  // In Bun and Deno, ports lack `on` until that module is loaded.
  const std::string node_ports = R"(const { port1, port2 } = new (require("worker_threads").MessageChannel)(); )";
  const std::string web_ports = "const { port1, port2 } = new MessageChannel(); ";
  const std::string two_messages = R"(port1.onmessage = (e) => { log("got" + e.data); queueMicrotask(() => log("job" + e.data)); if (e.data === 2) port1.close(); }; port2.postMessage(1); port2.postMessage(2);)";
  const std::string in_node = R"(process.on("unhandledRejection", (e) => log("unhandled:" + e)); process.addListener("rejectionHandled", () => log("handled")); )";
  const std::string in_page = R"(addEventListener("unhandledrejection", (e) => log("unhandled:" + e.reason)); onrejectionhandled = () => log("handled"); )";
  const std::string late_handler = R"(const p = Promise.reject("e"); setTimeout(() => setTimeout(() => p.catch(() => {}), 2), 2);)";
  const std::string timely_handler = R"(const p = Promise.reject("e"); Promise.reject("f"); Promise.resolve().then(() => p.catch(() => {}));)";
  const std::string throwing_timer = R"(setTimeout(() => { throw "e"; }, 1); setTimeout(() => log("second"), 1);)";
  const std::string throwing_interval = R"(let n = 0; const t = setInterval(() => { if (++n === 2) clearInterval(t); throw "e" + n; }, 1);)";
  const std::string throwing_job = R"(queueMicrotask(() => { throw "e"; }); queueMicrotask(() => log("second"));)";
  const std::string node_errors = R"(process.on("uncaughtException", (e) => log("error:" + e)); )";
  const std::string page_errors = R"(addEventListener("error", (e) => log("error:" + e.error)); )";
  return {
      {"dispatchEvent", {Events, Microtasks}, target + R"(t.addEventListener("x", () => queueMicrotask(() => log("job"))); t.addEventListener("x", function () { log("this:" + (this === t)); }); fire(); log("after");)"},
      {"one listener twice", {Events}, target + R"(const f = () => log("it"); t.addEventListener("x", f); t.addEventListener("x", f); fire(); t.removeEventListener("x", f); fire();)"},
      {"a listener for once", {Events}, target + R"(let n = 0; t.addEventListener("x", () => { log("it" + n); if (n++ === 0) fire(); }, { once: true }); fire(); fire();)"},
      {"a listener removed during a dispatch", {Events}, target + R"(const f = () => log("never"); t.addEventListener("x", () => t.removeEventListener("x", f)); t.addEventListener("x", f); fire();)"},
      {"a listener with a signal", {Events, Signals}, target + R"(const c = new AbortController(); t.addEventListener("x", () => log("it"), { signal: c.signal }); fire(); c.abort(); fire();)"},
      {"stopImmediatePropagation", {Events}, target + R"(t.addEventListener("x", (e) => { e.preventDefault(); e.stopImmediatePropagation(); }); t.addEventListener("x", () => log("never")); log("result:" + fire());)"},
      {"capture and bubbling", {Events}, nested + R"(outer.addEventListener("click", () => log("bubble")); outer.addEventListener("click", () => log("capture"), { capture: true }); inner.onclick = () => log("target"); inner.click();)", kAny, kInBrowser},
      {"stopPropagation", {Events}, nested + R"(outer.addEventListener("click", (e) => e.stopPropagation(), true); inner.onclick = () => log("never"); inner.click();)", kAny, kInBrowser},
      {"observing children", {Mutations}, observer + R"(o.observe(outer, { childList: true }); outer.appendChild(document.createTextNode("a")); outer.textContent = "b";)"},
      {"observing attributes", {Mutations}, observer + R"(o.observe(outer, { attributes: true }); outer.setAttribute("a", "1"); outer.id = "b"; outer.className = "c"; outer.removeAttribute("a"); inner.id = "unseen";)"},
      {"observing a subtree", {Mutations}, observer + R"(const text = inner.appendChild(document.createTextNode("a")); o.observe(outer, { characterData: true, attributes: true, subtree: true }); text.data = "b"; text.nodeValue = "c"; inner.id = "d";)"},
      {"takeRecords and disconnect", {Mutations}, observer + R"(o.observe(outer, { attributes: true }); outer.id = "a"; log("taken" + o.takeRecords().length); outer.id = "b"; o.disconnect();)"},
      {"abort", {Signals}, R"(const c = new AbortController(); c.signal.onabort = () => log("aborted:" + c.signal.reason); c.abort("a"); log("after"); c.abort("b");)"},
      {"AbortSignal.any", {Signals}, R"(const c = new AbortController(), any = AbortSignal.any([c.signal]); any.onabort = () => log("dependent"); c.signal.onabort = () => log("source"); c.abort(); log("at once:" + AbortSignal.any([AbortSignal.abort()]).aborted);)"},
      {"AbortSignal.timeout", {Signals, InnerTimers, Timeouts}, R"(const a = AbortSignal.timeout(2), b = AbortSignal.timeout(2); a.onabort = () => log("a"); b.onabort = () => log("b"); setTimeout(() => [a, b], 8);)"},
      {"emit", {Emitters}, emitter + R"(const f = (...values) => log("b:" + values); emitter.on("x", f).prependListener("x", () => emitter.off("x", f)); emitter.emit("x", 1, 2); emitter.emit("x");)"},
      {"an emitter's once", {Emitters}, emitter + R"(let n = 0; emitter.once("x", () => { log("it" + n); if (n++ === 0) emitter.emit("x"); }); emitter.emit("x");)"},
      {"two messages in Node", {Ports, Microtasks}, node_ports + two_messages, kAny, kInNode},
      {"two messages", {Ports, Microtasks}, web_ports + two_messages, kAny, kInBrowser},
      {"a port's on and once", {Ports, Microtasks}, node_ports + R"(port2.postMessage(1); port2.postMessage(2); port1.once("message", (v) => log("once" + v)); port1.on("message", (v) => { queueMicrotask(() => log("job" + v)); log("on" + v); if (v === 2) port1.close(); });)", kAny, kInNode},
      {"a port's start", {Ports, Timeouts}, web_ports + R"(port1.addEventListener("message", () => log("message")); port2.postMessage(1); setTimeout(() => { log("start"); port1.start(); }, 5);)", kAny, kInBrowser},
      {"postMessage", {WindowMessages, Microtasks}, R"(onmessage = (e) => { log("got" + e.data); queueMicrotask(() => log("job" + e.data)); }; postMessage(1, "*"); postMessage(2, "*");)"},
      {"a late handler in Node", {UnhandledRejections, Timeouts}, in_node + late_handler, kAny, kInNode},
      {"a late handler", {UnhandledRejections, Timeouts}, in_page + late_handler, kAny, kInBrowser},
      {"a handler in time in Node", {UnhandledRejections}, in_node + timely_handler, kAny, kInNode},
      {"a handler in time", {UnhandledRejections}, in_page + timely_handler, kAny, kInBrowser},
      {"a timer throws in Node", {Throws, Timeouts}, node_errors + throwing_timer, kAny, kInNode},
      {"a timer throws", {Throws, Timeouts}, page_errors + throwing_timer, kAny, kInBrowser},
      {"an interval throws in Node", {Throws, Intervals}, node_errors + throwing_interval, kAny, kInNode},
      {"an interval throws", {Throws, Intervals}, page_errors + throwing_interval, kAny, kInBrowser},
      {"a microtask throws in Node", {Throws, Microtasks}, node_errors + throwing_job, kAny, kInNode},
      {"a microtask throws", {Throws, Microtasks}, page_errors + throwing_job, kAny, kInBrowser},
      {"a tick throws", {Throws, Ticks}, node_errors + R"(process.nextTick(() => { throw "e"; }); process.nextTick(() => log("second"));)"},
  };
  // clang-format on
}

}  // namespace loopcheck
