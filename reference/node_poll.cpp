#include <algorithm>
#include <utility>

#include "reference/node.hpp"

namespace loopcheck::reference {

// libuv's uv__io_poll, which blocks only if it finds nothing and nothing else is waiting.
bool NodeScheduler::poll_phase() {
  if (poll() || immediate_refs_ > 0 || !closing_ports_.empty() || !is_alive() ||
      lists_by_key_.empty())
    return false;
  host_.cite(Rule::TimerNotEarly);
  environment_->wait_until(lists_by_expiry_.begin()->first.first * kMicrosPerMilli);
  return true;
}

// The requests made so far, in order, and then each port in the order they were opened.
bool NodeScheduler::poll() {
  const bool found_work = !io_requests_.empty() || !ready_ports_.empty();
  const std::size_t port_count = ports_.size();
  const std::size_t requests = io_requests_.size();
  if (requests > 0) maybe_resume_drain();
  for (std::size_t done = 0; done < requests; ++done) complete_io(0);
  if (!io_requests_.empty() && !immediates_.empty()) host_.cite(Rule::PollBatch);
  for (auto next = ready_ports_.begin(); next != ready_ports_.end() && *next < port_count;) {
    // MessagePort::OnMessage in src/node_messaging.cc. Closing the port does not end its turn.
    constexpr std::size_t kLeastTurn = 1000;
    const PortId port = *next;
    std::size_t allowance = std::max(ports_[port].messages.size(), kLeastTurn);
    while (serve_port(port) == Flow::Completed && --allowance > 0 && has_message(port)) {
    }
    next = ready_ports_.upper_bound(port);
  }
  return found_work;
}

void NodeScheduler::complete_io(std::size_t index) {
  const WorkId request = io_requests_[index];
  io_requests_.erase(io_requests_.begin() + static_cast<std::ptrdiff_t>(index));
  const std::pair before{immediates_queued_, timers_started_};
  if (call(request) == Flow::Completed) drain();
  if (immediates_queued_ > before.first && timers_started_ > before.second)
    host_.cite(Rule::IoThenImmediate);
}

// News that the peer is gone comes last in the queue, and is read even by a stopped port.
bool NodeScheduler::has_message(PortId port) const {
  const Port& state = ports_[port];
  return state.messages.empty() ? state.peer_is_gone && !state.closed : state.started;
}

NodeScheduler::Flow NodeScheduler::serve_port(PortId port) {
  if (ports_[port].messages.empty()) {
    close_port(port);
    return Flow::Completed;
  }
  const WorkId message = ports_[port].messages.front();
  ports_[port].messages.pop_front();
  update_port(port);
  host_.cite(Rule::PortInPoll);
  call(message);
  return drain();
}

void NodeScheduler::update_port(PortId port) {
  const auto keep_in = [&](std::set<PortId>& set, bool belongs) {
    set.erase(port);
    if (belongs && !ports_[port].closed) set.insert(port);
  };
  keep_in(ready_ports_, has_message(port));
  keep_in(referenced_ports_, ports_[port].has_ref);
}

void NodeScheduler::open_port(PortId /*port*/, WorkId on_close) { ports_.push_back({on_close}); }

void NodeScheduler::post_to_port(PortId port, WorkId message) {
  ports_[port].messages.push_back(message);
  update_port(port);
}

void NodeScheduler::start_port(PortId port) {
  ports_[port].started = true;
  update_port(port);
}

void NodeScheduler::stop_port(PortId port) {
  ports_[port].started = false;
  update_port(port);
}

void NodeScheduler::set_port_ref(PortId port, bool ref) {
  ports_[port].has_ref = ref;
  update_port(port);
}

void NodeScheduler::close_port(PortId port) {
  if (!std::exchange(ports_[port].closed, true)) closing_ports_.push_back(port);
  update_port(port);
}

// libuv's uv__run_closing_handles, whose list grows at the front.
void NodeScheduler::close_phase() {
  std::vector<PortId> closing = std::exchange(closing_ports_, {});
  if (closing.size() > 1) {
    host_.cite(Rule::CloseReverse);
    std::ranges::reverse(closing);
  }
  for (const PortId port : closing) {
    const PortId peer = port ^ 1U;
    ports_[peer].peer_is_gone = true;
    update_port(peer);
    call(ports_[port].on_close);
    drain();
  }
}

}  // namespace loopcheck::reference
