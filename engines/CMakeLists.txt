find_package(Boost REQUIRED COMPONENTS filesystem)
# Some distributions describe cpp-httplib to CMake, and others to pkg-config.
find_package(httplib CONFIG QUIET)
if(NOT httplib_FOUND)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::httplib)
endif()

loopcheck_library(engines
  assess.cpp
  browser_runner.cpp
  conform.cpp
  engine.cpp
  failing_command.cpp
  observed.cpp
  process.cpp
  programs.cpp
  reducer.cpp
  runner.cpp
  runtime_runner.cpp
  signature.cpp
  survey.cpp
  timing.cpp
  triage.cpp)
loopcheck_embed(loopcheck_engines harness/company.js harness/frame.js harness/observe.js harness/page.js harness/probe.js harness/runtime.js)
target_link_libraries(loopcheck_engines
  PUBLIC loopcheck::checking
  PRIVATE Boost::filesystem httplib::httplib nlohmann_json::nlohmann_json)

loopcheck_tests(engines SOURCES tests/node_test.cpp LIBRARIES loopcheck::engines)
