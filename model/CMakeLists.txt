loopcheck_library(model
  builtins/arrays.cpp
  builtins/console.cpp
  builtins/cpp.cpp
  builtins/dom.cpp
  builtins/events.cpp
  builtins/json.cpp
  builtins/language.cpp
  builtins/node.cpp
  builtins/ports.cpp
  builtins/promise.cpp
  builtins/timers.cpp
  builtins/window.cpp
  case_file.cpp
  compiler/compile_bindings.cpp
  compiler/compile_expressions.cpp
  compiler/compile_statements.cpp
  compiler/profile_check.cpp
  compiler/scopes.cpp
  rules.cpp
  runtime/budget.cpp
  runtime/builtins.cpp
  runtime/heap.cpp
  runtime/inspect.cpp
  runtime/machine.cpp
  runtime/objects.cpp
  runtime/operators.cpp
  runtime/promises.cpp
  runtime/properties.cpp
  runtime/recorder.cpp
  runtime/runtime.cpp
  syntax/lexer.cpp
  syntax/parser.cpp
  syntax/parser_expressions.cpp
  syntax/parser_statements.cpp
  syntax/print.cpp
  syntax/program.cpp
  syntax/symbols.cpp
  text.cpp
  trace.cpp)
target_include_directories(loopcheck_model PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(loopcheck_model PUBLIC fmt::fmt PRIVATE $<BUILD_INTERFACE:Boost::headers>)

loopcheck_tests(model SOURCES tests/syntax_test.cpp LIBRARIES loopcheck::model)
