#pragma once

#include "model/scheduler.hpp"

namespace loopcheck {

/// The loops of optimized/ behind the Scheduler interface.
std::unique_ptr<Scheduler> make_optimized_scheduler(Host& host, Profile profile);

}  // namespace loopcheck
