normprod_add_test(denoise
  SOURCES denoise_test.cpp bm3d_test.cpp tiles_test.cpp
  LIBRARIES normprod::vision normprod_scene opencv_imgproc normprod_kernel_options hwy::hwy)
target_include_directories(denoise_test PRIVATE ${PROJECT_SOURCE_DIR}/lib/vision)
normprod_add_test(denoise_job SOURCES job_test.cpp LIBRARIES normprod::jobs)
