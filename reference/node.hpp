#pragma once

#include <list>
#include <map>
#include <set>

#include "reference/ecmascript.hpp"

namespace loopcheck::reference {

/// Node's event loop. There is no standard, so each function names the one in Node or libuv whose
/// behaviour it models. node.cpp has the loop, the drain and immediates, node_timers.cpp the timer
/// lists, and node_poll.cpp I/O and ports.
class NodeScheduler : public EcmascriptScheduler, public TaskScheduler, public NodeTaskScheduler {
 public:
  using EcmascriptScheduler::EcmascriptScheduler;

  void run(WorkId script, Entry entry) override;
  void after_callback(std::optional<WorkId> error_report) override { error_report_ = error_report; }
  void next_tick(WorkId work) override { ticks_.push_back(work); }
  void queue_task(WorkId work, Source source) override;
  void cancel(WorkId work, Source source) override;
  void set_ref(WorkId work, Source source, bool ref) override;
  void set_timer(WorkId work, double delay, bool repeats) override;
  void refresh(WorkId work) override;
  void open_port(PortId port, WorkId on_close) override;
  void post_to_port(PortId port, WorkId message) override;
  void start_port(PortId port) override;
  void stop_port(PortId port) override;
  void set_port_ref(PortId port, bool ref) override;
  void close_port(PortId port) override;

 protected:
  /// A throw unwinds Node's own JavaScript too, which then has to be entered again.
  enum class Flow : std::uint8_t { Completed, Interrupted };

  struct TimerList {
    Millis key;
    Instant expiry;
    /// Counts up as lists are created or re-dated, and breaks ties.
    std::uint64_t id;
    std::list<WorkId> timers = {};
  };
  using ListPointer = std::shared_ptr<TimerList>;

  struct Timer {
    Millis delay;
    bool repeats;
    bool has_ref = true;
    bool cleared = false;
    /// Waiting or running.
    bool active = false;
    Instant start = {};
    std::uint64_t start_number = 0;
    /// The list that it waits in, if any, and its place there.
    ListPointer list = nullptr;
    std::list<WorkId>::iterator place = {};
  };

  struct Port {
    WorkId on_close;
    std::deque<WorkId> messages = {};
    bool started = false;
    bool has_ref = false;
    bool closed = false;
    bool peer_is_gone = false;
  };

  virtual void run_main(WorkId script, Entry entry);
  void run_loop(bool starts_in_poll);
  /// Returns whether it has a listener.
  virtual bool emit_before_exit();
  virtual void emit_exit();
  void report_after_jobs(WorkId report, int jobs);
  virtual bool is_alive() const;
  virtual void run_turn();
  virtual void run_callback(WorkId work) { host_.run(work); }
  Flow call(WorkId work);
  /// Runs the uncaughtException listeners if the last callback threw.
  virtual Flow handle_exception();
  virtual Flow drain();
  void maybe_resume_drain();
  virtual Flow run_ticks();
  void run_oldest_job() override;
  virtual bool process_rejections();
  void track_rejection(PromiseId promise) override { unhandled_rejections_.push_back(promise); }
  void track_handler(PromiseId promise) override;

  void queue_immediate(WorkId work);
  bool forget_immediate(std::uint64_t number);
  virtual void check_phase();
  virtual Flow process_immediates();

  virtual Millis coerce_delay(double delay) const;
  virtual void insert(WorkId work, Instant start);
  void unlink(Timer& timer);
  void update_timer(Timer& timer, bool active, bool has_ref);
  virtual void clear_timer(WorkId work);
  virtual void date_list(const ListPointer& list, Instant expiry);
  void delete_list(const TimerList& list);
  /// On a clock that is known, that is only the earliest.
  virtual std::vector<ListPointer> lists_that_may_be_first() const;
  virtual ListPointer first_due_list(Instant time, bool waited);
  virtual void timer_phase(bool waited);
  void timer_pass(bool waited);
  virtual Flow run_list(const ListPointer& list, Instant time);
  virtual Flow run_timer(WorkId work);

  /// Returns whether it waited for a timer.
  virtual bool poll_phase();
  /// Returns whether it found work.
  virtual bool poll();
  virtual void complete_io(std::size_t index);
  bool has_message(PortId port) const;
  virtual Flow serve_port(PortId port);
  void update_port(PortId port);
  virtual void close_phase();

  std::optional<WorkId> error_report_;
  std::deque<WorkId> ticks_;
  std::vector<PromiseId> unhandled_rejections_;
  std::set<PromiseId> reported_rejections_;
  std::deque<PromiseId> handled_rejections_;

  struct Immediate {
    /// kNoWork for the empty one that follows a handled exception.
    WorkId work;
    bool has_ref = true;
  };
  /// By their number, which counts up.
  std::map<std::uint64_t, Immediate> immediates_;
  std::map<WorkId, std::uint64_t> immediate_numbers_;
  std::uint64_t immediates_queued_ = 0;
  /// Immediates with lower numbers belong to the batch under way.
  std::uint64_t batch_end_ = 0;
  int immediate_refs_ = 0;

  std::map<WorkId, Timer> timers_;
  std::map<Millis, ListPointer> lists_by_key_;
  std::map<std::pair<Millis, std::uint64_t>, ListPointer> lists_by_expiry_;
  std::uint64_t lists_dated_ = 0;
  std::uint64_t timers_started_ = 0;
  int timer_refs_ = 0;
  bool has_run_a_pass_ = false;

  std::deque<WorkId> io_requests_;
  std::vector<Port> ports_;
  std::set<PortId> ready_ports_;
  std::set<PortId> referenced_ports_;
  std::vector<PortId> closing_ports_;
};

}  // namespace loopcheck::reference
