include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/loopcheck)

install(TARGETS loopcheck_loop EXPORT loop INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY optimized/loopcheck TYPE INCLUDE)
install(EXPORT loop NAMESPACE loopcheck:: DESTINATION ${package_dir})
write_basic_package_version_file(loopcheck-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/loopcheck-config.cmake ${PROJECT_BINARY_DIR}/loopcheck-config-version.cmake DESTINATION ${package_dir})

if(LOOPCHECK_KIT)
  install(TARGETS loopcheck_adapter loopcheck_property loopcheck_gtest
          EXPORT kit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY properties/kit/loopcheck TYPE INCLUDE)
  install(DIRECTORY corpus DESTINATION ${CMAKE_INSTALL_DATADIR}/loopcheck
          PATTERN seeds EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
  install(EXPORT kit NAMESPACE loopcheck:: DESTINATION ${package_dir})
endif()

if(LOOPCHECK_CLI)
  install(TARGETS loopcheck)
  install(TARGETS loopcheck_command EXPORT kit)
  install(DIRECTORY cli/include/loopcheck TYPE INCLUDE)
  install(DIRECTORY examples/preloads examples/transforms DESTINATION ${CMAKE_INSTALL_DATADIR}/loopcheck)
  install(DIRECTORY docs TYPE DOC)
  install(FILES README.md LICENSE TYPE DOC)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The loopcheck authors")
set(CPACK_PACKAGE_FILE_NAME loopcheck-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nodejs, libfmt-dev, libgtest-dev, librapidcheck-dev")
include(CPack)

# An outside project would need the same instrumentation, so these are for plain builds.
if(LOOPCHECK_TESTS AND CMAKE_BUILD_TYPE STREQUAL "Release")
  foreach(way installed fetched)
    add_test(NAME package.${way} COMMAND ${PROJECT_SOURCE_DIR}/cmake/tests/package.sh ${way} ${PROJECT_BINARY_DIR})
    set_tests_properties(package.${way} PROPERTIES COST 200)
  endforeach()
endif()
