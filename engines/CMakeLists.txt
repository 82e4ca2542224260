find_package(Boost REQUIRED COMPONENTS filesystem)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

loopcheck_library(engines
  assess.cpp
  browser_runner.cpp
  cause.cpp
  conform.cpp
  engine.cpp
  observed.cpp
  process.cpp
  runtime_runner.cpp
  triage.cpp)
loopcheck_embed(loopcheck_engines harness/frame.js harness/observe.js harness/page.js harness/runtime.js)
target_link_libraries(loopcheck_engines
  PUBLIC loopcheck::checking
  PRIVATE Boost::filesystem PkgConfig::httplib nlohmann_json::nlohmann_json)

loopcheck_tests(engines SOURCES tests/node_test.cpp LIBRARIES loopcheck::engines)
