#include <loopcheck/command.hpp>

#include "cli/tests/faulty_loop.hpp"

LOOPCHECK_COMMAND(FaultyLoop);
