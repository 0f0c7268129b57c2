normprod_add_test(stereo SOURCES kernels_test.cpp matcher_test.cpp
  LIBRARIES normprod::vision normprod_scene opencv_imgproc hwy::hwy)
target_include_directories(stereo_test PRIVATE ${PROJECT_SOURCE_DIR}/lib/vision)
