add_library(cli_harness STATIC program.cpp)
normprod_set_compile_options(cli_harness)
target_include_directories(cli_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(cli_harness PUBLIC
  NORMPROD_BUILD_DIR="${PROJECT_BINARY_DIR}" NORMPROD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(cli_harness PUBLIC normprod::io nlohmann_json::nlohmann_json fmt::fmt)
add_dependencies(cli_harness normprod samples)

# Each NAME_test.cpp here is the test cli_NAME.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/(.*)_test.cpp" "cli_\\1" name ${source})
  normprod_add_test(${name} SOURCES ${source} LIBRARIES cli_harness)
endforeach()
target_link_libraries(cli_stereo_test PRIVATE opencv_calib3d)
target_sources(cli_page_test PRIVATE browser.cpp)
