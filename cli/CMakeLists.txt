# What `loopcheck` shares with the command that a user builds for an adapter.
loopcheck_library(command
  adapter_commands.cpp
  cases.cpp
  command_line.cpp
  explain_data.cpp
  explain_page.cpp
  explain_table.cpp
  explanation.cpp
  outputs.cpp
  report.cpp
  rules.cpp)
loopcheck_embed(loopcheck_command page/page.html page/page.css page/page.js page/panels.js page/replay.js)
target_include_directories(loopcheck_command PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_definitions(loopcheck_command PRIVATE LOOPCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(loopcheck_command
  PUBLIC loopcheck::adapter
  PRIVATE "$<BUILD_INTERFACE:loopcheck::checking;CLI11::CLI11;nlohmann_json::nlohmann_json>")
if(NOT LOOPCHECK_CLI)
  return()
endif()

add_executable(loopcheck
  baseline.cpp
  bug_report.cpp
  conform.cpp
  conform_report.cpp
  corpus.cpp
  explain.cpp
  main.cpp
  orders.cpp
  run.cpp
  shrink.cpp
  standalone.cpp
  verify.cpp)
target_link_libraries(loopcheck PRIVATE
  loopcheck::command loopcheck::engines loopcheck::faults CLI11::CLI11 nlohmann_json::nlohmann_json)

if(LOOPCHECK_SELF_CONTAINED)
  target_link_options(loopcheck PRIVATE -static-libstdc++ -static-libgcc)
endif()

# The command finds its corpus relative to itself, in the build tree as when installed.
set(corpus_dir ${CMAKE_INSTALL_DATADIR}/loopcheck/corpus)
cmake_path(RELATIVE_PATH corpus_dir BASE_DIRECTORY ${CMAKE_INSTALL_BINDIR} OUTPUT_VARIABLE corpus_from_bin)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/loopcheck)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus ${PROJECT_BINARY_DIR}/${corpus_dir} SYMBOLIC)
set_target_properties(loopcheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
target_compile_definitions(loopcheck PRIVATE
  LOOPCHECK_VERSION="${PROJECT_VERSION}" LOOPCHECK_CORPUS_FROM_BIN="${corpus_from_bin}")

if(LOOPCHECK_TESTS)
  # A user's command and fuzzer, on a loop with faults.
  add_executable(faulty_command tests/faulty_command.cpp)
  target_link_libraries(faulty_command PRIVATE loopcheck::command)
  target_include_directories(faulty_command PRIVATE ${PROJECT_SOURCE_DIR})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_executable(faulty_fuzzer tests/faulty_fuzzer.cpp)
    target_link_libraries(faulty_fuzzer PRIVATE loopcheck::adapter -fsanitize=fuzzer)
    target_compile_options(faulty_fuzzer PRIVATE -fsanitize=fuzzer)
    target_include_directories(faulty_fuzzer PRIVATE ${PROJECT_SOURCE_DIR})
  endif()

  set(areas adapter browser check conform docs explain outputs run verify)
  # These spend minutes waiting for Node or a browser, which a sanitizer would only repeat.
  if(NOT LOOPCHECK_SANITIZERS)
    list(APPEND areas baseline false_alarms false_passes libraries page)
  endif()
  if(LOOPCHECK_SELF_CONTAINED)
    list(APPEND areas npm)
  endif()
  foreach(area IN LISTS areas)
    add_test(NAME cli.${area} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/tests/${area}.test.js)
    set_tests_properties(cli.${area} PROPERTIES
      ENVIRONMENT LOOPCHECK=$<TARGET_FILE:loopcheck> SKIP_RETURN_CODE 77 TIMEOUT 300 COST 100)
  endforeach()
endif()
