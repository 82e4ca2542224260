loopcheck_library(reference
  browser.cpp
  constraints.cpp
  core.cpp
  ecmascript.cpp
  embedded.cpp
  explorer.cpp
  lenient_node.cpp
  lenient_node_drain.cpp
  node.cpp
  node_poll.cpp
  node_timers.cpp
  pair_rule.cpp
  reference.cpp
  search_environment.cpp)
target_link_libraries(loopcheck_reference PUBLIC loopcheck::model)

loopcheck_tests(reference SOURCES tests/constraints_test.cpp tests/pair_rule_test.cpp LIBRARIES loopcheck::reference)
