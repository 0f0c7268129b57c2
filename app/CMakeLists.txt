normprod_find(Boost CONFIG COMPONENTS program_options)

# All but `main`, so that tests and fuzzers can link it.
add_library(normprod_app STATIC
  batch/batch.cpp
  batch/items.cpp
  batch/list_file.cpp
  batch/record.cpp
  cli/command_line.cpp
  cli/help.cpp
  cli/interrupt.cpp
  cli/progress_bar.cpp
  commands/commands.cpp
  commands/compare.cpp
  commands/denoise.cpp
  commands/run.cpp
  commands/solve.cpp
  commands/stereo.cpp)
normprod_set_compile_options(normprod_app)
target_include_directories(normprod_app PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(normprod_app PUBLIC NORMPROD_VERSION="${PROJECT_VERSION}")
target_link_libraries(normprod_app PUBLIC normprod::jobs TBB::tbb Boost::program_options)

add_executable(normprod main.cpp)
normprod_set_compile_options(normprod)
target_link_libraries(normprod PRIVATE normprod_app)
set_target_properties(normprod PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(write_manual cli/manual.cpp)
normprod_set_compile_options(write_manual)
target_link_libraries(write_manual PRIVATE normprod_app)
add_custom_command(OUTPUT normprod.1 normprod.bash COMMAND write_manual DEPENDS write_manual)
add_custom_target(manual DEPENDS normprod.1 normprod.bash)
add_dependencies(normprod manual)
