#pragma once

#include <deque>
#include <loopcheck/detail/wheel.hpp>
#include <loopcheck/loop_base.hpp>
#include <queue>
#include <unordered_map>

namespace loopcheck {

/// Node's loop, on a virtual clock: its phases, ticks, per-delay timer lists and ports.
/// Callbacks signal a JavaScript throw through report_exception. A C++ exception ends the loop,
/// which may then only be destroyed.
class NodeLoop final : public LoopBase {
 public:
  NodeLoop() : LoopBase(detail::LoopClock(Clock::Virtual)) {}
  ~NodeLoop();

  /// Runs the main script, and then the loop until nothing keeps it alive.
  template <class F>
  void run(bool is_module, F&& script) {
    script();
    run_after_script(is_module);
  }

  template <class F>
  void next_tick(F&& callback) {
    ticks_.push(detail::make_job(context_->pool, std::forward<F>(callback)));
  }
  template <class F>
  void request_io(F&& on_complete) {
    io_requests_.push(detail::make_job(context_->pool, std::forward<F>(on_complete)));
    ++io_count_;
  }
  /// A timer that has fired keeps its callback, for refresh, until it is cleared.
  template <class F>
  Handle set_timer(double delay, bool repeats, F&& callback) {
    return add_timer(tasks_.make(std::forward<F>(callback)), delay, repeats);
  }
  template <class F>
  Handle set_immediate(F&& callback) {
    return add_immediate(tasks_.make(std::forward<F>(callback)));
  }
  void clear(Handle handle);
  void refresh(Handle timer);
  void set_ref(Handle handle, bool ref);

  /// Ports are numbered in the order they are opened, and 2n is the peer of 2n + 1.
  template <class F>
  void open_port(F&& on_close) {
    ports_.emplace_back().on_close = &tasks_.make(std::forward<F>(on_close));
  }
  template <class F>
  void post_to_port(std::uint32_t port, F&& deliver) {
    ports_[port].messages.push_back(tasks_.make(std::forward<F>(deliver)));
    ++ports_[port].message_count;
    signal(port);
  }
  void set_port_started(std::uint32_t port, bool started);
  void set_port_ref(std::uint32_t port, bool ref);
  void close_port(std::uint32_t port);

  /// Says that the running callback threw. `handler` runs the uncaughtException listeners.
  template <class F>
  void report_exception(F&& handler) {
    exceptions_.push(detail::make_job(context_->pool, std::forward<F>(handler)));
  }
  /// Each handler returns whether the event had a listener.
  void on_before_exit(std::function<bool()> handler) { on_before_exit_ = std::move(handler); }
  void on_exit(std::function<bool()> handler) { on_exit_ = std::move(handler); }
  void on_rejection_handled(RejectionHandler handler) { on_handled_ = std::move(handler); }

 private:
  /// The lists are the wheel's entries, so its FIFO order is Node's order between lists.
  struct TimerList : detail::Link {
    std::int32_t delay = 0;
    /// Of its ticket, or 0 once it is due.
    std::uint32_t stamp = 0;
    detail::List<detail::Task> timers;
  };

  /// What a timer or immediate needs beside its task, by the task's index.
  struct Extra {
    /// 0 for an immediate.
    std::int32_t delay = 0;
    bool repeats = false;
    bool has_ref = true;
    bool active = false;
    std::int64_t due = 0;
  };

  struct Port {
    detail::List<detail::Task> messages;
    std::size_t message_count = 0;
    detail::Task* on_close = nullptr;
    bool started = false;
    bool has_ref = false;
    bool closed = false;
    bool hung_up = false;
    bool ready = false;
    bool signalled = false;

    bool readable() const { return message_count > 0 ? started : hung_up && !closed; }
  };

  // The functions that run callbacks return false if a throw cut them short.
  void run_after_script(bool is_module);
  void run_while_alive();
  void report_module_error(int after_jobs);
  bool is_alive() const;
  bool survives();
  bool call_once(detail::Task& task);
  bool drain();
  void run_microtasks();
  bool report_rejections();
  void handled_late(detail::PromiseCore& promise) override { handled_.emplace_back(&promise); }

  Extra& add_extra(const detail::Task& task, Extra extra);
  void update(Extra& extra, bool active, bool has_ref);
  Handle add_immediate(detail::Task& task);
  void check_phase();
  bool run_batch();

  Handle add_timer(detail::Task& task, double delay, bool repeats);
  void enlist(detail::Task& task, std::int64_t start);
  void schedule(TimerList& list, std::int64_t expiry);
  TimerList* list_of(detail::Ticket ticket);
  void collect_due_lists();
  void delete_list(TimerList& list);
  void timer_phase();
  bool run_current_list(std::int64_t time);
  bool fire(detail::Task& task);

  void poll_phase();
  void serve(std::uint32_t port);
  void signal(std::uint32_t port);
  void close_phase();

  detail::JobQueue ticks_;
  detail::JobQueue exceptions_;
  detail::JobQueue module_error_;
  std::vector<detail::Ref<detail::PromiseCore>> handled_;
  RejectionHandler on_handled_;
  std::function<bool()> on_before_exit_;
  std::function<bool()> on_exit_;

  std::vector<Extra> extras_;
  int immediate_refs_ = 0;
  int timer_refs_ = 0;
  detail::List<detail::Task> immediates_;
  detail::List<detail::Task> batch_;

  std::unordered_map<std::int32_t, TimerList*> lists_;
  detail::List<TimerList> due_lists_;
  /// The list that the timer phase is on; null if that has been deleted.
  TimerList* current_list_ = nullptr;

  detail::JobQueue io_requests_;
  std::size_t io_count_ = 0;
  std::deque<Port> ports_;
  /// Ports that may be ready, by the poll that will serve them and then by number.
  using Signal = std::pair<std::uint64_t, std::uint32_t>;
  std::priority_queue<Signal, std::vector<Signal>, std::greater<>> signals_;
  std::uint64_t poll_number_ = 0;
  /// The ports that the poll under way has yet to reach.
  std::pair<std::size_t, std::size_t> unserved_ports_;
  int ready_ports_ = 0;
  int port_refs_ = 0;
  std::vector<std::uint32_t> closing_;

  std::uint32_t stamps_ = 0;
  detail::Wheel<> wheel_{context_->pool};
};

}  // namespace loopcheck
