// Must not compile once the macro is defined: the promise would be fulfilled with no int.
#include <loopcheck/promise.hpp>

loopcheck::Promise<int> recover(const loopcheck::Promise<int>& promise) {
  return promise.catch_error([](const std::exception_ptr& /*error*/) {
#ifndef RETURNS_NOTHING
    return 0;
#endif
  });
}
