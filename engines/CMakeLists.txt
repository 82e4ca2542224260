set(Boost_USE_STATIC_LIBS ${LOOPCHECK_SELF_CONTAINED})
find_package(Boost REQUIRED COMPONENTS filesystem)

loopcheck_library(engines
  assess.cpp
  browser_runner.cpp
  conform.cpp
  engine.cpp
  failing_command.cpp
  known_engines.cpp
  observed.cpp
  packages.cpp
  page_server.cpp
  process.cpp
  programs.cpp
  reducer.cpp
  runner.cpp
  runtime_runner.cpp
  signature.cpp
  survey.cpp
  timing.cpp
  triage.cpp)
loopcheck_embed(loopcheck_engines firefox.prefs harness/company.js harness/frame.js harness/observe.js harness/page.js harness/preload.js harness/probe.js harness/runtime.js)
target_link_libraries(loopcheck_engines
  PUBLIC loopcheck::checking
  PRIVATE Boost::filesystem nlohmann_json::nlohmann_json)

loopcheck_tests(engines SOURCES tests/node_test.cpp LIBRARIES loopcheck::engines)
