# Compiles text files into a target, so that the command needs no file beside it.
# `#include "embedded/NAME.inc"` gives the contents of NAME as a string literal.
function(loopcheck_embed target)
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    cmake_path(GET file FILENAME name)
    set(literal "R\"embedded(${text})embedded\"")
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "@literal@\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
