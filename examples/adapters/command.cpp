#include <loopcheck/command.hpp>

#include "small_loop.hpp"

LOOPCHECK_COMMAND(SmallLoop);
