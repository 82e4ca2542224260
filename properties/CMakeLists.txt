# Each folder is a library, which links only what the architecture lets it use.
loopcheck_library(programs
  programs/adapter_programs.cpp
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
  oracles/contract.cpp
  oracles/contract_timing.cpp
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
  campaign/saving.cpp
  campaign/source_file.cpp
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

# The adapter kit. Its first library takes in the objects of those that it uses, whose headers are
# not public, so that they need no targets in an installation.
loopcheck_library(adapter
  kit/bridge.cpp
  kit/bridge_jobs.cpp
  kit/checked_loop.cpp
  kit/failure.cpp
  kit/fuzz.cpp
  kit/survey.cpp
  kit/trial.cpp)
foreach(part model reference search programs oracles subjects checking)
  target_sources(loopcheck_adapter PRIVATE $<TARGET_OBJECTS:loopcheck_${part}>)
endforeach()
target_include_directories(loopcheck_adapter PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/kit>)
target_compile_definitions(loopcheck_adapter INTERFACE
  $<BUILD_INTERFACE:LOOPCHECK_CORPUS="${PROJECT_SOURCE_DIR}/corpus">
  $<INSTALL_INTERFACE:LOOPCHECK_CORPUS="$<INSTALL_PREFIX>/${CMAKE_INSTALL_DATADIR}/loopcheck/corpus">)
target_link_libraries(loopcheck_adapter
  PUBLIC loopcheck::loop
  PRIVATE $<BUILD_INTERFACE:loopcheck::checking> $<INSTALL_INTERFACE:fmt::fmt>)

loopcheck_library(property kit/generators.cpp kit/property.cpp)
target_link_libraries(loopcheck_property
  PUBLIC loopcheck::adapter rapidcheck PRIVATE $<BUILD_INTERFACE:loopcheck::checking>)

loopcheck_library(gtest kit/gtest.cpp)
target_link_libraries(loopcheck_gtest
  PUBLIC loopcheck::property GTest::gtest PRIVATE $<BUILD_INTERFACE:loopcheck::checking>)

loopcheck_tests(properties
  SOURCES
    loop_properties.cpp
    scheduler_properties.cpp
    tests/campaign_test.cpp
    tests/invariants_test.cpp
    tests/permitted_test.cpp
  LIBRARIES loopcheck::property loopcheck::checking loopcheck::faults rapidcheck_gtest)
if(LOOPCHECK_TESTS)
  # The seeds test the generator, so an instrumented build, which is far slower, need not repeat them.
  target_compile_definitions(properties_tests PRIVATE LOOPCHECK_FAULT_SEEDS=$<IF:$<CONFIG:Release>,10,1>)
endif()
