#include <loopcheck/gtest.hpp>

#include "loop_adapter.hpp"

LOOPCHECK_TEST_SUITE(OwnLoop, LoopAdapter);
