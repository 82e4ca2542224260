#include <iostream>
#include <loopcheck/combinators.hpp>
#include <loopcheck/coroutine.hpp>
#include <thread>

using loopcheck::Loop;
using loopcheck::Promise;

// A resolver works on any thread. The remote keeps the loop waiting for the worker.
Promise<int> square_slowly(Loop& loop, int number, std::jthread& worker) {
  auto pending = loopcheck::make_promise<int>(loop);
  worker = std::jthread([number, remote = loop.remote(), resolver = pending.resolver] {
    resolver.resolve(number * number);
  });
  return pending.promise;
}

Promise<int> square_plus_one(Loop& loop, int number, std::jthread& worker) {
  co_await loopcheck::sleep_for(loop, std::chrono::milliseconds(2));
  co_return co_await square_slowly(loop, number, worker) + 1;
}

int main() {
  Loop loop;
  std::jthread worker;
  square_plus_one(loop, 6, worker).then([](int result) { std::cout << result << '\n'; });
  loop.run();
}
