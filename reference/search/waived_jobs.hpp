#pragma once

#include <memory>

#include "reference/environment.hpp"

namespace loopcheck::reference {

/// Whether the waivers open the order of jobs, or when they run.
bool loosens_jobs(const Waivers& waivers);

/// The profile's scheduler, which offers those orders too.
std::unique_ptr<Scheduler> make_waiving_scheduler(Host& host, Profile profile,
                                                  std::unique_ptr<Environment> environment);

/// Whether a search offers every order that the waiver of this rule permits. For any other rule, a
/// log is followed only up to where it breaks it.
bool is_opened_by_its_waiver(Rule rule);

}  // namespace loopcheck::reference
