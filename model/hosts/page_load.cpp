// The events that a page fires by itself.
#include <algorithm>

#include "model/hosts/events.hpp"

namespace loopcheck {

// HTML, "The end". They cost time and give the search choices, so only a program that names one
// gets them.
void queue_load_events(Runtime& runtime) {
  const Program& program = *runtime.executable.program;
  for (NodeId id = 0; id < program.capacity(); ++id) {
    const Symbol name = program[id].name;
    runtime.host.has_load_events |=
        name == "onload"_name || (program[id].kind == Kind::String &&
                                  (name == "load"_name || name == "DOMContentLoaded"_name));
  }
  if (!runtime.host.has_load_events) return;
  const auto queue = [&](const char* api, const Steps& steps) {
    runtime.scheduler_as<TaskScheduler>().queue_task(
        runtime.enqueue({.source = Source::Lifecycle, .rule = Rule::LoadOrder, .api = api}, steps),
        Source::Lifecycle);
  };
  queue("DOMContentLoaded event", {.run = [](Runtime& host, const Steps& /*steps*/) {
          fire_event(host, document_target(host), "DOMContentLoaded"_name, true);
        }});
  queue("load event", {.run = [](Runtime& host, const Steps& /*steps*/) {
          fire_event(host, window_of(host), "load"_name);
        }});
}

void check_page_event(Runtime& runtime, const EventTarget& target, Symbol type) {
  constexpr auto kOfAPage = std::to_array<std::u16string_view>(
      {u"focus", u"focusin", u"pagereveal", u"pageshow", u"readystatechange", u"resize",
       u"selectionchange", u"visibilitychange"});
  const bool is_page = &target == runtime.global || target.name == "document";
  const bool loads = type == "load"_name || type == "DOMContentLoaded"_name;
  const bool is_missed = is_page ? std::ranges::count(kOfAPage, runtime.symbols.text(type)) > 0 ||
                                       (loads && !runtime.host.has_load_events)
                                 : target.name == "element" && type == "load"_name;
  if (is_missed)
    runtime.refuse("a listener for `" + runtime.utf8(type) + "`, which a real page may fire,",
                   "listen for \"DOMContentLoaded\" or \"load\" on window");
}

}  // namespace loopcheck
