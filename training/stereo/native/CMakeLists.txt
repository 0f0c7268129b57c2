# What the trainer loads with ctypes: the library's own inputs to the networks, and the renderer.
add_library(normprod_training MODULE inputs.cpp messages.cpp scenes.cpp)
normprod_set_compile_options(normprod_training)
target_include_directories(normprod_training PRIVATE ${PROJECT_SOURCE_DIR}/lib/vision)
target_link_libraries(normprod_training PRIVATE normprod::vision normprod_scene opencv_imgproc
  TBB::tbb normprod_kernel_options)
set_target_properties(normprod_training PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT NORMPROD_TESTS OR CMAKE_BUILD_TYPE STREQUAL Sanitize)
  set_target_properties(normprod_training PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
