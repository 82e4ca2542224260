# Settings that all of the project's targets share.
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
# When it optimizes, GCC 12 gives these two falsely inside std::string and std::optional.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")

if(LOOPCHECK_SANITIZERS)
  add_compile_options(-fsanitize=${LOOPCHECK_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LOOPCHECK_SANITIZERS})
  add_compile_definitions(_GLIBCXX_ASSERTIONS LOOPCHECK_POISON_POOLS)
endif()

# A static library loopcheck_NAME, known as loopcheck::NAME.
function(loopcheck_library name)
  add_library(loopcheck_${name} STATIC ${ARGN})
  add_library(loopcheck::${name} ALIAS loopcheck_${name})
  target_compile_features(loopcheck_${name} PUBLIC cxx_std_20)
  set_target_properties(loopcheck_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  # So that it links into a shared library, and still inlines its own functions.
  target_compile_options(loopcheck_${name} PRIVATE -fno-semantic-interposition)
endfunction()

# A GoogleTest executable whose tests are each a ctest entry, named AREA.Suite.Test.
function(loopcheck_tests area)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(NOT LOOPCHECK_TESTS)
    return()
  endif()
  add_executable(${area}_tests ${arg_SOURCES})
  target_link_libraries(${area}_tests PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  # Properties are seeded, so that a run can be repeated. RC_PARAMS in the environment overrides it.
  gtest_discover_tests(${area}_tests TEST_PREFIX ${area}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 300 ENVIRONMENT_MODIFICATION "RC_PARAMS=string_prepend:seed=1 ")
endfunction()
