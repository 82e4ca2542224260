add_executable(example_basics embedding/basics.cpp)
add_executable(example_background embedding/background.cpp)
foreach(example basics background)
  target_link_libraries(example_${example} PRIVATE loopcheck::loop)
  add_test(NAME examples.${example} COMMAND example_${example})
endforeach()
set_tests_properties(examples.basics PROPERTIES PASS_REGULAR_EXPRESSION "^microtask\ntask\ntimer\n$")
set_tests_properties(examples.background PROPERTIES PASS_REGULAR_EXPRESSION "^37\n$")

find_package(PkgConfig REQUIRED)
pkg_check_modules(loops REQUIRED IMPORTED_TARGET libuv libevent_core glib-2.0)
loopcheck_tests(adapters
  SOURCES adapters/adapters_test.cpp adapters/mistakes_test.cpp adapters/small_loop_test.cpp
  LIBRARIES loopcheck::gtest rapidcheck_gtest PkgConfig::loops)
# libev's header clashes with libevent's, and its library has some of the same names.
loopcheck_tests(libev SOURCES adapters/libev_test.cpp LIBRARIES loopcheck::gtest ev)
target_compile_definitions(adapters_tests PRIVATE LOOPCHECK_FAULT_SEEDS=$<IF:$<CONFIG:Release>,10,1>)

add_executable(replay_tests adapters/replay_test.cpp)
target_link_libraries(replay_tests PRIVATE loopcheck::gtest GTest::gtest_main)
add_test(NAME examples.replay COMMAND replay_tests WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/adapters)

add_executable(small_loopcheck adapters/command.cpp)
target_link_libraries(small_loopcheck PRIVATE loopcheck::command)
