loopcheck_library(reference
  browser.cpp
  core.cpp
  ecmascript.cpp
  embedded.cpp
  node.cpp
  node_poll.cpp
  node_timers.cpp
  pair_rule.cpp
  reference.cpp)
target_link_libraries(loopcheck_reference PUBLIC loopcheck::model)

loopcheck_library(search
  search/constraints.cpp
  search/explorer.cpp
  search/lenient_node.cpp
  search/lenient_node_drain.cpp
  search/search_environment.cpp
  search/strict_node.cpp
  search/waived_jobs.cpp)
target_link_libraries(loopcheck_search PUBLIC loopcheck::reference)

loopcheck_tests(reference SOURCES tests/constraints_test.cpp tests/pair_rule_test.cpp LIBRARIES loopcheck::search)
