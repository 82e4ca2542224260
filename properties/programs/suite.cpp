#include "properties/programs/suite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/syntax/parse.hpp"

namespace loopcheck {
namespace {

const std::vector<Form>& all_forms() {
  static const std::vector<Form> forms = [] {
    // The long waits have to start early, and the plain forms give the smallest failures.
    const std::vector<Form> whole = whole_programs();
    std::vector<Form> plain;
    for (const auto family : {task_forms, promise_forms, event_forms})
      std::ranges::move(family(), std::back_inserter(plain));
    std::vector<Form> mixed;
    for (std::size_t index = 0; index < std::max(plain.size(), 2 * whole.size()); ++index) {
      if (index < plain.size()) mixed.push_back(std::move(plain[index]));
      if (index % 2 == 1 && index / 2 < whole.size()) mixed.push_back(whole[index / 2]);
    }
    return mixed;
  }();
  return forms;
}

/// Each has `{}` for the form.
const std::vector<Form>& all_places() {
  using enum Feature;
  // clang-format off
  static const std::vector<Form> places{
      {"", {}, "{}"},
      {"a timer", {Timeouts}, "setTimeout(() => {{ {} }}, 0);"},
      {"a reaction", {Promises}, "Promise.resolve().then(() => {{ {} }});"},
      {"an immediate", {Immediates}, "setImmediate(() => {{ {} }});"},
      {"a tick", {Ticks}, "process.nextTick(() => {{ {} }});"},
      {"a microtask", {Microtasks}, "queueMicrotask(() => {{ {} }});"},
      {"an interval", {Intervals}, "const host = setInterval(() => {{ clearInterval(host); {} }}, 1);"},
      {"I/O", {Io}, R"(require("fs").stat(__filename, () => {{ {} }});)"},
      {"a message", {Ports}, R"(const host = new (require("worker_threads").MessageChannel)(); host.port1.onmessage = () => {{ host.port1.close(); {} }}; host.port2.postMessage(0);)", {}, kInNode},
      {"a message", {Ports}, "const host = new MessageChannel(); host.port1.onmessage = () => {{ {} }}; host.port2.postMessage(0);", {}, kInBrowser},
      {"a frame", {Frames}, "requestAnimationFrame(() => {{ {} }});"},
      {"an idle callback", {Idle}, "requestIdleCallback(() => {{ {} }});"},
      {"an observer", {Mutations}, R"(const host = document.createTextNode(""); new MutationObserver(() => {{ {} }}).observe(host, {{ characterData: true }}); host.data = "a";)"},
  };
  // clang-format on
  return places;
}

/// Work of each plain kind, against which a step too many or too few shows.
std::string ruler(const Features& features) {
  using enum Feature;
  std::string text;
  if (features.has(Promises)) {
    text = "Promise.resolve()";
    for (int round = 1; round <= 5; ++round)
      text += fmt::format(R"(.then(() => log("r{}")))", round);
    text += ";";
  }
  if (features.has(Ticks)) text += R"(process.nextTick(() => log("tick"));)";
  if (features.has(Immediates)) text += R"(setImmediate(() => log("task"));)";
  if (features.has(Timeouts)) text += R"(setTimeout(() => log("timer"), 0);)";
  return text;
}

bool has_all(const Features& features, const Form& form) {
  return std::ranges::all_of(form.needs, [&](Feature needed) { return features.has(needed); });
}

}  // namespace

std::string FixedProgram::name() const {
  return place_->name.empty() ? form_->name : form_->name + ", from " + place_->name;
}

TestCase FixedProgram::test() const {
  std::string text =
      fmt::format(fmt::runtime(place_->text),
                  form_->text + (form_->use == Form::Use::Everywhere ? ruler(features_) : ""));
  constexpr std::string_view kObject = "console.";
  for (std::size_t at = text.find("log("); at != std::string::npos;
       at = text.find("log(", at + kObject.size() + 1))
    text.insert(at, kObject);
  return {parse(text), profile_,
          form_->use == Form::Use::AloneAsModule ? Entry::Module : Entry::Script};
}

bool FixedProgram::needs_only(const Features& features) const {
  return has_all(features, *form_) && has_all(features, *place_);
}

std::vector<FixedProgram> fixed_programs(const GeneratorOptions& options) {
  std::vector<std::pair<Profile, Features>> hosts;
  for (const Profile profile :
       {Profile::Core, Profile::Browser, Profile::Node, Profile::Ecmascript}) {
    if (options.profile.value_or(profile) != profile) continue;
    Features& features = hosts.emplace_back(profile, options.features).second;
    for (const FeatureInfo& info : feature_catalogue()) {
      if (!info.profiles.has(profile)) features.set(info.feature, false);
    }
  }
  std::vector<FixedProgram> programs;
  const auto add = [&](const std::vector<Form>& forms, const Form& place) {
    for (const Form& form : forms) {
      if (form.use != Form::Use::Everywhere && !place.name.empty()) continue;
      if (form.queued_tasks > options.most_queued_tasks ||
          (form.needs_checkpoints && options.jobs_may_wait))
        continue;
      for (const auto& [profile, features] : hosts) {
        const FixedProgram program(form, place, profile, features);
        if ((form.profiles & place.profiles).has(profile) && program.needs_only(features))
          programs.push_back(program);
      }
    }
  };
  static const std::vector<Form> for_adapters = adapter_programs();
  if (options.is_for_an_adapter) add(for_adapters, all_places().front());
  for (const Form& place : all_places()) add(all_forms(), place);
  return programs;
}

}  // namespace loopcheck
