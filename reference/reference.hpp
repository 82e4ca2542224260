#pragma once

#include <memory>

#include "model/scheduler.hpp"
#include "reference/environment.hpp"

namespace loopcheck::reference {

std::unique_ptr<Scheduler> make_scheduler(Host& host, Profile profile,
                                          std::unique_ptr<Environment> environment);

/// The scheduler that gives the pinned order.
std::unique_ptr<Scheduler> make_pinned_scheduler(Host& host, Profile profile);

}  // namespace loopcheck::reference
