#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace loopcheck {

/// An interned string: an identifier, a property name or the text of a literal.
enum class Symbol : std::uint32_t {};

/// A JavaScript symbol or a private name has its description for a text, and equals no string.
enum class SymbolKind : std::uint8_t { Text, Unique, UniqueWithoutText, Private };

/// The names that the language itself gives a meaning to. Their symbols are the same in every
/// program, so built-ins are found by index. Those with a dot after "Symbol" are not strings.
// clang-format off
inline constexpr auto kKnownNames = std::to_array<std::u16string_view>({
    u"", u"this", u"undefined", u"NaN", u"Infinity", u"use strict", u"default", u"arguments",
    u"length", u"name", u"message", u"cause", u"errors", u"value", u"status", u"reason",
    u"fulfilled", u"rejected", u"number", u"string", u"boolean", u"object", u"function",
    u"globalThis", u"console", u"log", u"info", u"debug", u"warn", u"error",
    u"Object", u"keys", u"values", u"entries", u"toString", u"valueOf", u"toJSON", u"__proto__",
    u"Array", u"isArray", u"from", u"push", u"pop", u"shift", u"unshift", u"join", u"forEach",
    u"map", u"filter", u"reduce", u"includes", u"indexOf", u"slice", u"concat", u"fill",
    u"String", u"repeat", u"trim", u"Number", u"Boolean", u"toFixed",
    u"Math", u"floor", u"ceil", u"round", u"trunc", u"abs", u"sqrt", u"min", u"max",
    u"JSON", u"stringify", u"bind", u"call", u"apply",
    u"Error", u"TypeError", u"RangeError", u"ReferenceError", u"SyntaxError", u"AggregateError",
    u"Promise", u"then", u"catch", u"finally", u"resolve", u"reject", u"all", u"allSettled",
    u"race", u"any", u"withResolvers", u"promise", u"queueMicrotask",
    u"setTimeout", u"setInterval", u"setImmediate", u"clearTimeout", u"clearInterval",
    u"clearImmediate", u"ref", u"unref", u"hasRef", u"refresh",
    u"Date", u"now", u"getTime", u"performance",
    u"EventTarget", u"Event", u"CustomEvent", u"addEventListener", u"removeEventListener",
    u"dispatchEvent", u"type", u"target", u"currentTarget", u"bubbles", u"cancelable", u"detail",
    u"defaultPrevented", u"preventDefault", u"stopPropagation", u"stopImmediatePropagation",
    u"once", u"capture", u"handleEvent", u"signal", u"data", u"source", u"on", u"off",
    u"MessageChannel", u"port1", u"port2", u"postMessage", u"start", u"close", u"onmessage",
    u"window", u"self", u"onerror", u"onunhandledrejection", u"onrejectionhandled",
    u"unhandledrejection", u"rejectionhandled", u"fetch", u"ok", u"text", u"json",
    u"requestAnimationFrame", u"cancelAnimationFrame", u"requestIdleCallback",
    u"cancelIdleCallback", u"timeout", u"didTimeout", u"timeRemaining",
    u"document", u"body", u"createElement", u"createTextNode", u"appendChild", u"setAttribute",
    u"getAttribute", u"removeAttribute", u"textContent", u"nodeValue", u"id", u"className",
    u"class", u"click", u"onclick", u"MutationObserver", u"observe", u"disconnect",
    u"takeRecords", u"attributes", u"characterData", u"childList", u"subtree", u"attributeName",
    u"process", u"nextTick", u"uncaughtException", u"unhandledRejection", u"rejectionHandled",
    u"require", u"global", u"__filename", u"fs", u"promises", u"readFile", u"stat", u"code",
    u"fs/promises", u"timers", u"timers/promises", u"perf_hooks", u"worker_threads",
    u"symbol", u"prototype", u"constructor", u"get", u"set", u"writable", u"enumerable", u"configurable",
    u"next", u"done", u"return", u"throw", u"try", u"stack", u"add", u"has", u"delete", u"size",
    u"super", u"new.target", u"%callee", u"%class", u"%prototype", u"%object", u"Symbol",
    u"Symbol.iterator", u"Symbol.asyncIterator", u"Symbol.species", u"Symbol.toStringTag",
    u"Symbol.toPrimitive", u"Symbol.hasInstance", u"EvalError", u"URIError", u"eval",
    u"beforeExit", u"exit", u"removeListener", u"load", u"onload", u"DOMContentLoaded", u"abort",
    u"priority", u"delay", u"prioritychange", u"previousPriority",
    u"cpp", u"use_real_clock", u"drive_by_steps", u"stop", u"work", u"queue_task", u"post",
    u"set_timeout", u"set_interval", u"request_frame", u"cancel", u"restart", u"set_keeps_alive",
    u"start_sleep", u"timer",
});
// clang-format on

/// The symbol of a known name, found at compile time: `"then"_name`.
consteval Symbol operator""_name(const char* text, std::size_t size) {
  for (std::uint32_t index = 0; index < kKnownNames.size(); ++index) {
    if (kKnownNames[index].size() == size &&
        std::equal(text, text + size, kKnownNames[index].begin())) {
      return Symbol{index};
    }
  }
  throw std::logic_error("add the name to kKnownNames");
}

constexpr std::size_t index_of(Symbol symbol) { return static_cast<std::size_t>(symbol); }
constexpr bool is_known(Symbol symbol) { return index_of(symbol) < kKnownNames.size(); }

std::optional<Symbol> known_name(std::u16string_view text);

/// Interns strings on top of another table, which it leaves alone: a program's table extends the
/// known names, and the keys that a run computes extend the program's.
class SymbolTable {
 public:
  SymbolTable();
  static SymbolTable extending(const SymbolTable& base) { return SymbolTable(&base); }

  Symbol intern(std::u16string_view text);
  /// Gives a new symbol each time.
  Symbol add(std::u16string_view text, SymbolKind kind);
  SymbolKind kind(Symbol symbol) const;
  /// The view lasts until the next call of intern.
  std::u16string_view text(Symbol symbol) const;
  std::size_t size() const { return first_ + entries_.size(); }

 private:
  struct Entry {
    std::uint32_t offset;
    std::uint32_t size;
    std::uint32_t hash;
    SymbolKind kind;
  };

  explicit SymbolTable(const SymbolTable* base);
  static const SymbolTable& known_names();
  std::optional<Symbol> find(std::u16string_view text, std::uint32_t hash) const;
  Symbol add(std::u16string_view text, SymbolKind kind, std::uint32_t hash);
  void index_entry(std::uint32_t entry);

  const SymbolTable* base_;
  std::uint32_t first_;
  std::u16string characters_;
  std::vector<Entry> entries_;
  // Open addressing keeps a table cheap to fill and copy.
  // Holds an entry's index plus one, or 0.
  std::vector<std::uint32_t> buckets_;
};

}  // namespace loopcheck
