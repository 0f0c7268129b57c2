target_sources(normprod_vision PRIVATE
  alignment.cpp
  banded_solve.cpp
  consistency.cpp
  cost_volume.cpp
  errors.cpp
  finishing.cpp
  geometry.cpp
  guidance.cpp
  matching_model.cpp
  median.cpp
  pair.cpp
  passes.cpp
  plane_fit.cpp
  planes.cpp
  segments.cpp
  stereo.cpp
  survey.cpp
  view.cpp)
target_link_libraries(normprod_vision PRIVATE $<BUILD_INTERFACE:normprod_kernel_options>)
# That target counts the bits of 64 bytes in one instruction; Highway 1.0 builds it only on request.
set_source_files_properties(cost_volume.cpp TARGET_DIRECTORY normprod_vision
  PROPERTIES COMPILE_DEFINITIONS HWY_WANT_AVX3_DL)
