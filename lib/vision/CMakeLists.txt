normprod_add_library(vision pixels.cpp tiles.cpp)
target_link_libraries(normprod_vision
  PUBLIC normprod::solver opencv_core
  PRIVATE opencv_imgproc opencv_calib3d hwy::hwy TBB::tbb)
add_subdirectory(network)
add_subdirectory(stereo)
add_subdirectory(denoise)
