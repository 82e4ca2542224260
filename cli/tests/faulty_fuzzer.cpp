#include <loopcheck/fuzz.hpp>

#include "cli/tests/faulty_loop.hpp"

LOOPCHECK_FUZZ_TARGET(FaultyLoop);
