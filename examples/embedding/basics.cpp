#include <iostream>
#include <loopcheck/loop.hpp>

int main() {
  using namespace std::chrono_literals;
  loopcheck::Loop loop;
  const loopcheck::Handle alarm = loop.set_timeout(1s, [] { std::cout << "never\n"; });
  loop.set_timeout(5ms, [&] {
    std::cout << "timer\n";
    loop.cancel(alarm);
  });
  loop.queue_task([] { std::cout << "task\n"; });
  loop.queue_microtask([] { std::cout << "microtask\n"; });
  loop.run();
}
