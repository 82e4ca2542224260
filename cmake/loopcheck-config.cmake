# loopcheck::loop needs only the standard library. The component `kit`, which has the other
# targets, also needs fmt, GoogleTest and RapidCheck, and is there if they are.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/loop.cmake)
set(loopcheck_loop_FOUND TRUE)

if(NOT loopcheck_FIND_COMPONENTS STREQUAL "loop" AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/kit.cmake)
  find_package(fmt QUIET)
  find_package(GTest QUIET)
  find_package(rapidcheck QUIET)
  if(fmt_FOUND AND GTest_FOUND AND rapidcheck_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/kit.cmake)
    set(loopcheck_kit_FOUND TRUE)
  endif()
endif()

foreach(component IN LISTS loopcheck_FIND_COMPONENTS)
  if(loopcheck_FIND_REQUIRED_${component} AND NOT loopcheck_${component}_FOUND)
    set(loopcheck_FOUND FALSE)
    set(loopcheck_NOT_FOUND_MESSAGE "No component `${component}`. There is loop, and kit if fmt, GoogleTest and RapidCheck are installed.")
  endif()
endforeach()
