file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(normprod_bench ${sources})
normprod_set_compile_options(normprod_bench)
target_include_directories(normprod_bench PRIVATE
  ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/lib/solver)
target_link_libraries(normprod_bench PRIVATE
  normprod::solver benchmark::benchmark_main TBB::tbb fmt::fmt)
set_target_properties(normprod_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

target_link_libraries(normprod_bench PRIVATE normprod::io normprod::render opencv_imgproc)
set_source_files_properties(denoise_bench.cpp program_bench.cpp PROPERTIES
  COMPILE_DEFINITIONS NORMPROD_BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(normprod_bench normprod samples)

target_link_libraries(normprod_bench PRIVATE normprod::jobs normprod_scene opencv_photo hwy::hwy)
add_executable(stereo_vs_sgbm stereo_vs_sgbm/main.cpp)
normprod_set_compile_options(stereo_vs_sgbm)
target_link_libraries(stereo_vs_sgbm PRIVATE normprod_app opencv_calib3d opencv_imgproc)
set_target_properties(stereo_vs_sgbm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(cli_docs_test stereo_vs_sgbm)
