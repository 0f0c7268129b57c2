include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/normprod)

# One component of the CMake package, from the named libraries.
function(normprod_install_component component)
  foreach(name IN LISTS ARGN)
    install(TARGETS normprod_${name} EXPORT normprod-${component})
    get_target_property(folder normprod_${name} SOURCE_DIR)
    install(DIRECTORY ${folder}/include/ TYPE INCLUDE)
  endforeach()
  install(EXPORT normprod-${component} NAMESPACE normprod:: DESTINATION ${package_folder})
endfunction()

normprod_install_component(solver core model solver model_io)
write_basic_package_version_file(normprod-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/normprod-config.cmake ${PROJECT_BINARY_DIR}/normprod-config-version.cmake
  DESTINATION ${package_folder})

if(NOT NORMPROD_VISION)
  return()
endif()

normprod_install_component(vision io vision render jobs)
install(TARGETS normprod)
install(DIRECTORY config/ DESTINATION ${CMAKE_INSTALL_DATADIR}/normprod/presets)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC OPTIONAL)
install(FILES ${PROJECT_BINARY_DIR}/app/normprod.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/app/normprod.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME normprod)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The normprod project")
set(CPACK_PACKAGE_DESCRIPTION "Computes disparity maps, denoises images and solves Markov random
fields, and says how near to optimal each answer is. Includes the C++ libraries.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libhwy-dev, libtbb-dev")
include(CPack)
