#include <loopcheck/gtest.hpp>
#include <loopcheck/property.hpp>

// After GoogleTest's own header.
#include <rapidcheck/gtest.h>

#include "node_like_loop.hpp"
#include "page_loop.hpp"

LOOPCHECK_TEST_SUITE(Small, SmallLoop);
LOOPCHECK_TEST_SUITE(Page, PageLoop);
LOOPCHECK_TEST_SUITE(NodeLike, NodeLikeLoop);

RC_GTEST_PROP(Small, RunsNoTimerBeforeTheScriptHasEnded, ()) {
  namespace kit = loopcheck::kit;
  const kit::Execution run = kit::run<SmallLoop>(*kit::programs<SmallLoop>());
  RC_PRE(run.discarded.empty());
  RC_ASSERT(run.violations.empty());
  bool script_has_ended = false;
  for (const kit::Step& step : run.trace) {
    script_has_ended |= step.kind == kit::Step::Kind::End && step.source == "script";
    if (step.kind == kit::Step::Kind::Begin && step.source == "timer") RC_ASSERT(script_has_ended);
  }
}
