# Each folder is a library, which links only what the architecture lets it use.
loopcheck_library(programs
  programs/cpp_generator.cpp
  programs/event_forms.cpp
  programs/features.cpp
  programs/generator.cpp
  programs/host_actions.cpp
  programs/iteration_actions.cpp
  programs/lifecycle_actions.cpp
  programs/mutate.cpp
  programs/promise_actions.cpp
  programs/promise_forms.cpp
  programs/shrink.cpp
  programs/snippet.cpp
  programs/suite.cpp
  programs/task_forms.cpp
  programs/timer_actions.cpp
  programs/whole_programs.cpp)
target_link_libraries(loopcheck_programs PUBLIC loopcheck::model)

loopcheck_library(oracles
  oracles/blame.cpp
  oracles/engine_log.cpp
  oracles/invariants.cpp
  oracles/log_blame.cpp
  oracles/permitted.cpp
  oracles/phase_invariants.cpp
  oracles/timer_invariants.cpp)
target_link_libraries(loopcheck_oracles PUBLIC loopcheck::search)

loopcheck_library(subjects
  subjects/optimized_scheduler.cpp
  subjects/walker.cpp
  subjects/walker_loop.cpp
  subjects/walker_promises.cpp
  subjects/walker_teardown.cpp)
target_link_libraries(loopcheck_subjects PUBLIC loopcheck::model loopcheck::loop)

# It links no test framework, and knows of no fault.
loopcheck_library(checking
  campaign/campaign.cpp
  campaign/compare.cpp
  campaign/isolated.cpp
  campaign/loop_pair.cpp
  campaign/workers.cpp)
target_link_libraries(loopcheck_checking PUBLIC loopcheck::oracles loopcheck::programs loopcheck::subjects)

loopcheck_library(faults
  faults/browser_faults.cpp
  faults/deep_faults.cpp
  faults/faults.cpp
  faults/node_faults.cpp
  faults/promise_faults.cpp
  faults/task_faults.cpp)
target_link_libraries(loopcheck_faults PUBLIC loopcheck::reference)

# The adapter kit. A fuzz target links loopcheck::adapter, and a test suite loopcheck::gtest.
loopcheck_library(adapter kit/fuzz.cpp kit/trial.cpp)
target_include_directories(loopcheck_adapter PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/kit>)
target_link_libraries(loopcheck_adapter PUBLIC loopcheck::checking)

loopcheck_library(gtest kit/generators.cpp kit/gtest.cpp)
target_link_libraries(loopcheck_gtest PUBLIC loopcheck::adapter GTest::gtest rapidcheck)

loopcheck_tests(properties
  SOURCES
    loop_properties.cpp
    scheduler_properties.cpp
    tests/campaign_test.cpp
    tests/invariants_test.cpp
    tests/permitted_test.cpp
  LIBRARIES loopcheck::gtest loopcheck::faults rapidcheck_gtest)
if(LOOPCHECK_TESTS)
  # The seeds test the generator, so an instrumented build, which is far slower, need not repeat them.
  target_compile_definitions(properties_tests PRIVATE LOOPCHECK_FAULT_SEEDS=$<IF:$<CONFIG:Release>,10,1>)
endif()
