// The optimized loop's C++ API, driven directly against the reference.
#include <fmt/format.h>

#include "properties/campaign/loop_pair.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const std::optional<std::string> difference = loopcheck::drive_loops({data, size})) {
    fmt::print(stderr, "{}\n", *difference);
    std::abort();
  }
  return 0;
}
