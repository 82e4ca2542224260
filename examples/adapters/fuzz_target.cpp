#include <loopcheck/fuzz.hpp>

#include "loop_adapter.hpp"

LOOPCHECK_FUZZ_TARGET(LoopAdapter);
