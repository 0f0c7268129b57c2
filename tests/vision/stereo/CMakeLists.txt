normprod_add_test(stereo SOURCES kernels_test.cpp matcher_test.cpp pytorch_test.cpp
  LIBRARIES normprod::vision normprod::io normprod_scene opencv_imgproc hwy::hwy)
target_include_directories(stereo_test PRIVATE ${PROJECT_SOURCE_DIR}/lib/vision)
set_source_files_properties(pytorch_test.cpp PROPERTIES
  COMPILE_DEFINITIONS STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored/")
