# The checking code. It links no test framework, and knows of no fault.
loopcheck_library(checking
  blame.cpp
  campaign.cpp
  compare.cpp
  engine_log.cpp
  generator/cpp_generator.cpp
  generator/features.cpp
  generator/generator.cpp
  generator/host_actions.cpp
  generator/promise_actions.cpp
  generator/timer_actions.cpp
  invariants.cpp
  isolated.cpp
  log_blame.cpp
  loop_pair.cpp
  mutate.cpp
  optimized_scheduler.cpp
  permitted.cpp
  phase_invariants.cpp
  shrink.cpp
  timer_invariants.cpp
  typed/walker.cpp
  typed/walker_loop.cpp
  typed/walker_promises.cpp
  workers.cpp)
target_link_libraries(loopcheck_checking PUBLIC loopcheck::reference loopcheck::loop)

loopcheck_library(faults
  faults/browser_faults.cpp
  faults/faults.cpp
  faults/node_faults.cpp
  faults/promise_faults.cpp
  faults/task_faults.cpp)
target_link_libraries(loopcheck_faults PUBLIC loopcheck::reference)

# The adapter kit. A fuzz target links loopcheck::adapter, and a test suite loopcheck::gtest.
loopcheck_library(adapter kit/adapted.cpp kit/fuzz.cpp)
target_include_directories(loopcheck_adapter PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/kit>)
target_link_libraries(loopcheck_adapter PUBLIC loopcheck::checking)

loopcheck_library(gtest kit/generators.cpp kit/gtest.cpp)
target_link_libraries(loopcheck_gtest PUBLIC loopcheck::adapter GTest::gtest rapidcheck)

loopcheck_tests(properties
  SOURCES
    tests/campaign_test.cpp
    tests/invariants_test.cpp
    tests/permitted_test.cpp
    tests/schedulers_test.cpp
  LIBRARIES loopcheck::gtest loopcheck::faults rapidcheck_gtest)
if(LOOPCHECK_TESTS)
  # The seeds test the generator, so an instrumented build, which is far slower, need not repeat them.
  target_compile_definitions(properties_tests PRIVATE LOOPCHECK_FAULT_SEEDS=$<IF:$<CONFIG:Release>,10,1>)
endif()
