#include "model/vm/budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace loopcheck {
namespace {

/// Of the last callbacks that ran, one from the line that made most of them.
WorkId busiest_work(const Trace& trace, bool among_jobs) {
  constexpr int kSample = 1000;
  std::map<std::pair<std::uint32_t, bool>, int> counts;
  WorkId busiest = 0;
  int most = 0;
  int seen = 0;
  for (auto event = trace.events.rbegin(); event != trace.events.rend() && seen < kSample;
       ++event) {
    if (event->kind != EventKind::Begin) continue;
    const Work& work = trace.works[event->work];
    if (is_job(work.source) != among_jobs) continue;
    ++seen;
    if (const int count = ++counts[{work.line, work.source == Source::Tick}]; count > most) {
      most = count;
      busiest = event->work;
    }
  }
  return busiest;
}

std::string what_never_ran(const Trace& trace, const Work* culprit) {
  constexpr std::size_t kMostListed = 10;
  std::vector<WorkId> waiting = trace.unfinished_work();
  std::erase_if(waiting, [&](WorkId id) {
    return culprit != nullptr && trace.works[id].source == culprit->source &&
           trace.works[id].line == culprit->line;
  });
  if (waiting.empty()) return "\nNothing else was waiting to run.";
  std::string text = "\nNever got to run:";
  for (std::size_t index = 0; index < std::min(waiting.size(), kMostListed); ++index) {
    text += "\n  " + trace.describe(waiting[index]);
  }
  if (waiting.size() > kMostListed)
    text += fmt::format("\n  and {} more", waiting.size() - kMostListed);
  return text;
}

}  // namespace

void Budget::begin(Source source) {
  ++callbacks_;
  steps_before_callback_ = steps_spent();
  if (is_job(source)) {
    if (++jobs_in_a_row_ > limits_.jobs) throw OverBudget{Resource::Jobs};
  } else if (source != Source::Error && source != Source::Rejection) {
    jobs_in_a_row_ = 0;
    steps_before_task_ = steps_spent();
    if (++tasks_ > limits_.tasks) throw OverBudget{Resource::Tasks};
  } else if (++tasks_ > limits_.tasks) {
    throw OverBudget{Resource::Tasks};
  }
}

std::string Budget::describe(Resource resource) const {
  switch (resource) {
    case Resource::Steps: return fmt::format("the budget of {} steps (--max-steps)", limits_.steps);
    case Resource::Jobs:
      return fmt::format("the budget of {} jobs in a row (--max-jobs)", limits_.jobs);
    case Resource::Tasks: return fmt::format("the budget of {} tasks (--max-tasks)", limits_.tasks);
    case Resource::Memory:
      return fmt::format("the memory limit of {} MiB (--max-memory)", limits_.memory >> 20);
    case Resource::CallDepth:
      return fmt::format("the call depth limit of {}, or the room on the stack", kMaxCallDepth);
    case Resource::NativeDepth:
      return fmt::format("the call depth limit of {} through built-ins", kMaxNativeDepth);
    case Resource::StringLength:
      return fmt::format("the memory limit of {} characters for a string", kMaxStringLength);
    case Resource::ValueDepth:
      return fmt::format("the nesting limit of {} for a value turned into text", kMaxValueDepth);
  }
  return {};
}

// Whichever budget ran out, the cause is where most of the steps went.
void Budget::diagnose(Resource resource, Run& run) const {
  const std::string stopped = "stopped at " + describe(resource);
  const auto took_most_steps = [&](std::int64_t before) { return before < steps_spent() / 2; };
  const bool counts_callbacks = resource == Resource::Jobs || resource == Resource::Tasks;
  if (resource == Resource::CallDepth || resource == Resource::NativeDepth) {
    run.message = fmt::format("endless recursion: {}; give it a base case, or use a loop", stopped);
  } else if (resource == Resource::StringLength || resource == Resource::ValueDepth ||
             (resource == Resource::Memory && took_most_steps(steps_before_callback_))) {
    run.message = "the program's data keeps growing: " + stopped;
  } else if (!counts_callbacks && took_most_steps(steps_before_callback_)) {
    run.message = fmt::format("endless loop: the code at line {} does not return; {}{}",
                              run.position.line, stopped, what_never_ran(run.trace, nullptr));
  } else {
    const bool starves =
        jobs_in_a_row_ > 1 && (resource == Resource::Jobs || took_most_steps(steps_before_task_));
    const Work& culprit = run.trace.works[busiest_work(run.trace, starves)];
    run.position = {culprit.line, 0};
    if (starves) {
      run.message =
          fmt::format("{} starvation: line {} keeps enqueuing ({}); {}{}",
                      culprit.source == Source::Tick ? "nextTick" : "microtask", culprit.line,
                      culprit.api, stopped, what_never_ran(run.trace, &culprit));
    } else if (culprit.repeats) {
      run.message = fmt::format("endless interval: the setInterval at line {} is never cleared; {}",
                                culprit.line, stopped);
    } else {
      run.message = fmt::format("endless chain of tasks: line {} keeps scheduling ({}); {}",
                                culprit.line, culprit.api, stopped);
    }
  }
}

}  // namespace loopcheck
