normprod_add_test(denoise
  SOURCES bm3d_test.cpp content_test.cpp denoise_test.cpp pytorch_test.cpp tiles_test.cpp
  LIBRARIES normprod::vision normprod::io normprod_scene opencv_imgproc normprod_kernel_options
    hwy::hwy)
target_include_directories(denoise_test PRIVATE ${PROJECT_SOURCE_DIR}/lib/vision)
set_source_files_properties(pytorch_test.cpp PROPERTIES
  COMPILE_DEFINITIONS STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored/")
normprod_add_test(denoise_job SOURCES job_test.cpp LIBRARIES normprod::jobs)
