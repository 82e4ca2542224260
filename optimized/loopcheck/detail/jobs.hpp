#pragma once

#include <loopcheck/detail/pool.hpp>
#include <type_traits>

namespace loopcheck::detail {

/// A callback that runs at most once, stored in the same pool block as its queue link.
struct Job {
  /// Calls the callback if `run` is set, and frees the job either way.
  void (*finish)(Job*, Pool&, bool run);
  Job* next = nullptr;
};

template <class F>
Job* make_job(Pool& pool, F&& callback) {
  struct Holder : Job {
    explicit Holder(F&& held) : Job{finish_holder}, callback(std::forward<F>(held)) {}

    static void finish_holder(Job* job, Pool& owner, bool run) {
      auto* self = static_cast<Holder*>(job);
      const AtExit free([&] { owner.destroy(self); });
      if (run) self->callback();
    }

    std::decay_t<F> callback;
  };
  return pool.make<Holder>(std::forward<F>(callback));
}

class JobQueue {
 public:
  JobQueue() = default;
  JobQueue(const JobQueue&) = delete;
  JobQueue& operator=(const JobQueue&) = delete;
  ~JobQueue() = default;

  bool empty() const { return first_ == nullptr; }

  void push(Job* job) {
    job->next = nullptr;
    *end_ = job;
    end_ = &job->next;
  }

  /// Requires a job.
  Job* pop() {
    Job* job = first_;
    first_ = job->next;
    if (first_ == nullptr) end_ = &first_;
    return job;
  }

  void run_first(Pool& pool) {
    Job* job = pop();
    job->finish(job, pool, true);
  }

  /// Frees the jobs without running them, and those that their destructors add.
  bool drop_all(Pool& pool) {
    const bool had_any = !empty();
    while (!empty()) {
      Job* job = pop();
      job->finish(job, pool, false);
    }
    return had_any;
  }

 private:
  Job* first_ = nullptr;
  Job** end_ = &first_;
};

}  // namespace loopcheck::detail
