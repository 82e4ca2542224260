#include <loopcheck/node_loop.hpp>

namespace loopcheck {

void NodeLoop::poll_phase() {
  if (io_count_ == 0 && ready_ports_ == 0) {
    if (immediate_refs_ > 0 || !closing_.empty() || !is_alive()) return;
    while (due_lists_.empty()) {
      advance(std::chrono::milliseconds(wheel_.next_deadline()) - now());
      collect_due_lists();
    }
    return;
  }

  ++poll_number_;
  unserved_ports_ = {0, ports_.size()};
  std::size_t left = io_count_;
  if (left > 0) drain();
  for (; left > 0; --left) {
    --io_count_;
    io_requests_.run_first(context_->pool);
    if (survives()) drain();
  }
  while (!signals_.empty() && signals_.top().first == poll_number_) {
    const std::uint32_t port = signals_.top().second;
    signals_.pop();
    unserved_ports_.first = port + 1;
    ports_[port].signalled = false;
    if (ports_[port].ready) serve(port);
  }
  unserved_ports_ = {};
}

void NodeLoop::serve(std::uint32_t port) {
  constexpr std::size_t kLeastTurn = 1000;
  Port& state = ports_[port];
  for (std::size_t left = std::max(state.message_count, kLeastTurn); left > 0 && state.readable();
       --left) {
    if (state.message_count == 0) return close_port(port);
    --state.message_count;
    signal(port);
    call_once(state.messages.front());
    if (!drain()) return;
  }
}

void NodeLoop::signal(std::uint32_t port) {
  Port& state = ports_[port];
  if (state.ready) --ready_ports_;
  state.ready = state.readable() && !state.closed;
  if (!state.ready) return;
  ++ready_ports_;
  if (std::exchange(state.signalled, true)) return;
  const bool in_this_poll = port >= unserved_ports_.first && port < unserved_ports_.second;
  signals_.emplace(in_this_poll ? poll_number_ : poll_number_ + 1, port);
}

void NodeLoop::set_port_started(std::uint32_t port, bool started) {
  ports_[port].started = started;
  signal(port);
}

void NodeLoop::set_port_ref(std::uint32_t port, bool ref) {
  Port& state = ports_[port];
  if (state.has_ref) --port_refs_;
  state.has_ref = ref && !state.closed;
  if (state.has_ref) ++port_refs_;
}

void NodeLoop::close_port(std::uint32_t port) {
  if (std::exchange(ports_[port].closed, true)) return;
  closing_.push_back(port);
  set_port_ref(port, false);
  signal(port);
}

void NodeLoop::close_phase() {
  for (std::vector<std::uint32_t> closed = std::exchange(closing_, {}); !closed.empty();
       closed.pop_back()) {
    const std::uint32_t peer = closed.back() ^ 1U;
    ports_[peer].hung_up = true;
    signal(peer);
    call_once(*ports_[closed.back()].on_close);
    drain();
  }
}

}  // namespace loopcheck
