include(GNUInstallDirs)

function(normprod_set_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  # Designated initialisers leave the other fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
endfunction()

# One folder of lib/: public headers under include/, private ones beside the sources.
function(normprod_add_library name)
  add_library(normprod_${name} STATIC ${ARGN})
  add_library(normprod::${name} ALIAS normprod_${name})
  normprod_set_compile_options(normprod_${name})
  set_target_properties(normprod_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(normprod_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

# Makes each file a string literal that the target's sources can #include "NAME.inc".
function(normprod_embed target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    file(READ ${file} digits HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" escaped "${digits}")
    file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "\"@escaped@\"\n" @ONLY)
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# A program that writes sample inputs into the folder that it is given. The target `samples` runs
# each one on build/samples/inputs.
function(normprod_add_sample_maker name)
  cmake_parse_arguments(PARSE_ARGV 1 MAKER "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${MAKER_SOURCES})
  normprod_set_compile_options(${name})
  target_link_libraries(${name} PRIVATE ${MAKER_LIBRARIES})
  set(inputs ${PROJECT_BINARY_DIR}/samples/inputs)
  add_custom_command(OUTPUT ${name}.done DEPENDS ${name} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${inputs}
    COMMAND ${name} ${inputs}
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.done)
  add_custom_target(run_${name} DEPENDS ${name}.done)
  add_dependencies(samples run_${name})
endfunction()
