loopcheck_library(reference
  browser.cpp
  constraints.cpp
  core.cpp
  ecmascript.cpp
  explorer.cpp
  node.cpp
  node_poll.cpp
  node_timers.cpp
  reference.cpp
  search_environment.cpp)
target_link_libraries(loopcheck_reference PUBLIC loopcheck::model)

loopcheck_tests(reference SOURCES tests/constraints_test.cpp LIBRARIES loopcheck::reference)
