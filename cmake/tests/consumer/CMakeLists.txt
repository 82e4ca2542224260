# An outside project, which takes loopcheck from an installation or, given GIT_URL, from its source.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(loopcheck GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(loopcheck)
else()
  find_package(loopcheck REQUIRED)
endif()

add_executable(background ${EXAMPLES}/embedding/background.cpp)
target_link_libraries(background PRIVATE loopcheck::loop)

add_library(addon SHARED addon.cpp)
target_link_libraries(addon PRIVATE loopcheck::loop)

if(LOOPCHECK_KIT)
  find_package(GTest REQUIRED)
  add_executable(suite suite.cpp)
  target_include_directories(suite PRIVATE ${EXAMPLES}/adapters)
  target_link_libraries(suite PRIVATE loopcheck::gtest GTest::gtest_main)

  add_executable(command ${EXAMPLES}/adapters/command.cpp)
  target_link_libraries(command PRIVATE loopcheck::command)

  add_executable(fuzzer ${EXAMPLES}/adapters/fuzz_target.cpp)
  target_compile_options(fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzzer PRIVATE loopcheck::adapter -fsanitize=fuzzer)
endif()
