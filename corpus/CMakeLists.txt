file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.js *.mjs)
foreach(case IN LISTS cases)
  add_test(NAME corpus.${case} COMMAND loopcheck corpus ${CMAKE_CURRENT_SOURCE_DIR}/${case})
endforeach()
