#pragma once

#include <loopcheck/adapter.hpp>

namespace loopcheck::kit {

/// Returns the exit code. `corpus` is the folder of the cases that ship with loopcheck.
int run_command(const Subject& subject, const char* corpus, int argc, char** argv);

}  // namespace loopcheck::kit

/// Defines `main`, with the commands verify, corpus, shrink and explain for this adapter's loop.
#define LOOPCHECK_COMMAND(Adapter)                                                              \
  int main(int argc, char** argv) {                                                             \
    return ::loopcheck::kit::run_command(::loopcheck::kit::kSubject<Adapter>, LOOPCHECK_CORPUS, \
                                         argc, argv);                                           \
  }                                                                                             \
  static_assert(true)
