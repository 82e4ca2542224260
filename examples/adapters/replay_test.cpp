#include <loopcheck/gtest.hpp>

#include "page_loop.hpp"

LOOPCHECK_TEST_CASES(Page, PageLoop, "cases");
