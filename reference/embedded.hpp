#pragma once

#include <map>

#include "reference/ecmascript.hpp"

namespace loopcheck::reference {

/// The embeddable loop, as docs/embedding.md describes it.
class EmbeddedScheduler final : public EcmascriptScheduler,
                                public TaskScheduler,
                                public EmbeddedTaskScheduler {
 public:
  using EcmascriptScheduler::EcmascriptScheduler;

  void run(WorkId script, Entry entry) override;
  void after_callback(std::optional<WorkId> error_report) override;
  void use_real_clock(Micros wake_period) override { wake_period_ = wake_period; }
  void set_timer(WorkId work, double delay, bool repeats) override;
  void queue_task(WorkId work, Source source) override;
  void request_frame(WorkId work) override;
  bool is_live(WorkId work) const override { return live_.contains(work); }
  void cancel(WorkId work, Source source) override;
  void restart(WorkId work, Millis delay) override;
  void set_keeps_alive(WorkId work, bool keeps_alive) override;

  void run_loop();
  /// Returns whether it ran a frame or a task.
  bool step();

 private:
  /// A deadline, and then the order of starting.
  using Place = std::pair<Micros, std::uint64_t>;

  struct Live {
    std::optional<Millis> period = {};
    bool keeps_alive = true;
    /// Unless it is running, or waits for a frame or in the inbox.
    std::optional<Place> place = {};
  };

  void track_rejection(PromiseId promise) override { rejections_.push_back(promise); }

  bool is_alive() const;
  void wait();
  void start(WorkId work, Millis delay);
  void run_task(WorkId work);
  void finish_running_task();
  void checkpoint();

  /// A real clock ends each wait at a multiple of this.
  std::optional<Micros> wake_period_;
  std::map<WorkId, Live> live_;
  std::map<Place, WorkId> waiting_;
  std::uint64_t starts_ = 0;
  std::vector<WorkId> inbox_;
  WorkId last_post_taken_ = kNoWork;
  std::deque<WorkId> frame_requests_;
  std::deque<WorkId> frame_batch_;
  Micros frame_time_ = -kFramePeriod;
  std::vector<PromiseId> rejections_;
  std::optional<WorkId> running_;
  /// A throw ends the step.
  bool has_thrown_ = false;
};

}  // namespace loopcheck::reference
