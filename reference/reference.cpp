#include "reference/reference.hpp"

#include "reference/browser.hpp"
#include "reference/embedded.hpp"
#include "reference/node.hpp"

namespace loopcheck::reference {

std::unique_ptr<Scheduler> make_scheduler(Host& host, Profile profile,
                                          std::unique_ptr<Environment> environment) {
  switch (profile) {
    case Profile::Browser: return std::make_unique<BrowserScheduler>(host, std::move(environment));
    case Profile::Node: return std::make_unique<NodeScheduler>(host, std::move(environment));
    case Profile::Core: return std::make_unique<CoreScheduler>(host, std::move(environment));
    case Profile::Cpp: return std::make_unique<EmbeddedScheduler>(host, std::move(environment));
    default: return std::make_unique<EcmascriptScheduler>(host, std::move(environment));
  }
}

std::unique_ptr<Scheduler> make_pinned_scheduler(Host& host, Profile profile) {
  return make_scheduler(host, profile, std::make_unique<Environment>());
}

}  // namespace loopcheck::reference
