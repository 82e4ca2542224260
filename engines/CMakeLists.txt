find_package(Boost REQUIRED COMPONENTS filesystem)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

loopcheck_library(engines
  assess.cpp
  browser_runner.cpp
  conform.cpp
  engine.cpp
  failing_command.cpp
  observed.cpp
  process.cpp
  races.cpp
  reducer.cpp
  runner.cpp
  runtime_runner.cpp
  signature.cpp
  triage.cpp)
loopcheck_embed(loopcheck_engines harness/frame.js harness/observe.js harness/page.js harness/probe.js harness/runtime.js)
target_link_libraries(loopcheck_engines
  PUBLIC loopcheck::checking
  PRIVATE Boost::filesystem PkgConfig::httplib nlohmann_json::nlohmann_json)

loopcheck_tests(engines SOURCES tests/node_test.cpp LIBRARIES loopcheck::engines)
