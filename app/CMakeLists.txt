find_package(Boost REQUIRED CONFIG COMPONENTS program_options)

# All but `main`, so that tests and fuzzers can link it.
add_library(normprod_app STATIC
  batch.cpp
  batch_items.cpp
  batch_record.cpp
  command_line.cpp
  commands.cpp
  compare.cpp
  config_file.cpp
  denoise.cpp
  help.cpp
  list_file.cpp
  machine_memory.cpp
  option.cpp
  progress_bar.cpp
  run.cpp
  settings.cpp
  solve.cpp
  solve_grid.cpp
  solve_uai.cpp
  spelling.cpp
  stereo.cpp
  stereo_inputs.cpp
)
normprod_set_compile_options(normprod_app)
target_include_directories(normprod_app PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(normprod_app PUBLIC NORMPROD_VERSION="${PROJECT_VERSION}")
target_link_libraries(normprod_app
  PUBLIC normprod::io normprod::vision normprod::render TBB::tbb fmt::fmt
  PRIVATE Boost::program_options)
file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/config/*.ini)
normprod_embed(normprod_app ${presets})

add_executable(normprod main.cpp)
normprod_set_compile_options(normprod)
target_link_libraries(normprod PRIVATE normprod_app)
set_target_properties(normprod PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(write_manual manual.cpp)
normprod_set_compile_options(write_manual)
target_link_libraries(write_manual PRIVATE normprod_app)
add_custom_command(OUTPUT normprod.1 normprod.bash COMMAND write_manual DEPENDS write_manual)
add_custom_target(manual DEPENDS normprod.1 normprod.bash)
add_dependencies(normprod manual)
