loopcheck_library(loop
  browser_loop.cpp
  clock.cpp
  context.cpp
  inbox.cpp
  loop.cpp
  loop_base.cpp
  node_loop.cpp
  node_loop_poll.cpp
  node_loop_timers.cpp
  tasks.cpp)
target_include_directories(loopcheck_loop PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(loopcheck_loop PUBLIC Threads::Threads)

loopcheck_tests(optimized
  SOURCES tests/invented_value.cpp tests/loop_test.cpp tests/promise_test.cpp tests/wheel_test.cpp
  LIBRARIES loopcheck::loop rapidcheck_gtest)
loopcheck_tests(memory SOURCES tests/memory_test.cpp LIBRARIES loopcheck::loop)

if(LOOPCHECK_TESTS)
  add_test(NAME optimized.Promises.AHandlerCannotInventAValue
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DRETURNS_NOTHING -I . tests/invented_value.cpp
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(optimized.Promises.AHandlerCannotInventAValue PROPERTIES
    PASS_REGULAR_EXPRESSION "A handler's result becomes the promise's value")

  # ThreadSanitizer has to see the loop's own code too, and cannot be combined with ASan.
  get_target_property(loop_sources loopcheck_loop SOURCES)
  loopcheck_tests(threads SOURCES tests/threads_test.cpp ${loop_sources} LIBRARIES Threads::Threads)
  target_compile_features(threads_tests PRIVATE cxx_std_20)
  target_include_directories(threads_tests PRIVATE .)
  if(NOT LOOPCHECK_SANITIZERS)
    target_compile_options(threads_tests PRIVATE -fsanitize=thread -O1)
    target_link_options(threads_tests PRIVATE -fsanitize=thread)
    # Its runtime does not cope with the address randomization of newer kernels.
    set_target_properties(threads_tests PROPERTIES CROSSCOMPILING_EMULATOR "setarch;-R")
  endif()
endif()
