#pragma once

#include <chrono>
#include <functional>
#include <loopcheck/contract.hpp>

// Puts another C++ loop under loopcheck's properties and fuzzer. An adapter is a class with a
// default constructor, a `run()` that returns once no work is left, and any of these groups:
//
//   tasks         void post(Callback)
//   timers        Timer set_timer(std::chrono::milliseconds, Callback)
//   cancelling    void cancel_timer(Timer&)
//   intervals     Timer set_interval(std::chrono::milliseconds, Callback)
//   restart       void restart_timer(Timer&, std::chrono::milliseconds)
//   microtasks    void queue_microtask(Callback)
//   ticks         void next_tick(Callback)
//   frames        Frame request_frame(FrameCallback);  void cancel_frame(Frame&)
//   promises      Promise make_promise();  void fulfill(Promise&);  void reject(Promise&);
//                 void adopt(Promise&, Promise& source);  void then(Promise&, Reaction)
//   rejections    void on_unhandled_rejection(Promise&, Callback)
//                 and, if it can, void on_rejection_handled(Promise&, Callback)
//   virtual time  std::chrono::microseconds now();  void advance(std::chrono::microseconds)
//   contract      static Contract contract()
//
// Each program gets a new adapter. Callbacks do not throw. docs/adapters.md has the details.
namespace loopcheck {

using Callback = std::function<void()>;
using Reaction = std::function<void(bool rejected)>;
/// All callbacks of a frame get the same time, and those of a later frame a later one.
using FrameCallback = std::function<void(std::chrono::microseconds frame_time)>;

namespace kit {

/// What the programs of one test use.
enum class Area : std::uint8_t {
  Tasks,
  Timers,
  Cancelling,
  Intervals,
  Restart,
  Microtasks,
  Ticks,
  Frames,
  Promises,
  Rejections,
  Everything
};

}  // namespace kit
}  // namespace loopcheck

#include <loopcheck/detail/subject.hpp>
