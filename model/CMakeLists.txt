loopcheck_library(model
  # A run spends its time in these twelve, which a unity build compiles, and so inlines, together.
  vm/access.cpp
  vm/budget.cpp
  vm/builtins/promise.cpp
  vm/heap.cpp
  vm/machine.cpp
  vm/objects.cpp
  vm/operators.cpp
  vm/promises.cpp
  vm/realm.cpp
  vm/recorder.cpp
  hosts/console.cpp
  hosts/runtime.cpp

  vm/compiler/compile_bindings.cpp
  vm/compiler/compile_expressions.cpp
  vm/compiler/compile_functions.cpp
  vm/compiler/compile_statements.cpp
  vm/compiler/compile_suspensions.cpp
  vm/compiler/scopes.cpp
  hosts/profile_check.cpp
  syntax/program.cpp
  syntax/symbols.cpp
  case_file.cpp
  hosts/abort.cpp
  hosts/clock.cpp
  syntax/lexer.cpp
  syntax/parser.cpp
  syntax/parser_expressions.cpp
  syntax/parser_members.cpp
  syntax/parser_statements.cpp
  syntax/print.cpp
  text.cpp
  hosts/cpp.cpp
  hosts/dom.cpp
  hosts/events.cpp
  hosts/frame_time.cpp
  hosts/globals.cpp
  hosts/modules.cpp
  hosts/page_load.cpp
  hosts/ports.cpp
  hosts/posted_tasks.cpp
  hosts/process.cpp
  hosts/timers.cpp
  hosts/window.cpp
  rules.cpp
  sources.cpp
  trace.cpp
  vm/blueprint.cpp
  vm/builtins/arrays.cpp
  vm/builtins/collections.cpp
  vm/builtins/combinators.cpp
  vm/builtins/errors.cpp
  vm/builtins/functions.cpp
  vm/builtins/generators.cpp
  vm/builtins/globals.cpp
  vm/builtins/json.cpp
  vm/builtins/numbers.cpp
  vm/builtins/objects.cpp
  vm/builtins/strings.cpp
  vm/definitions.cpp
  vm/inspect.cpp
  vm/instructions.cpp
  vm/iteration.cpp
  vm/library.cpp
  vm/recorder_details.cpp)
loopcheck_embed(loopcheck_model
  hosts/library/assert.js
  hosts/library/events.js
  hosts/library/timers_promises.js
  vm/library/arrays.js
  vm/library/numbers.js
  vm/library/objects.js
  vm/library/strings.js)
target_include_directories(loopcheck_model PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# A fuzzing service, too, runs its targets where no library is installed.
if(LOOPCHECK_SELF_CONTAINED OR DEFINED ENV{LIB_FUZZING_ENGINE})
  set(fmt fmt::fmt-header-only)
else()
  set(fmt fmt::fmt)
endif()
target_link_libraries(loopcheck_model PUBLIC ${fmt} PRIVATE $<BUILD_INTERFACE:Boost::headers>)

loopcheck_tests(model SOURCES tests/syntax_test.cpp LIBRARIES loopcheck::model)
