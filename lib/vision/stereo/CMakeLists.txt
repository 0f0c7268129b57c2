target_sources(normprod_vision PRIVATE
  errors.cpp
  stereo.cpp
  cost/cost_volume.cpp
  cost/guidance.cpp
  cost/matching_model.cpp
  geometry/geometry.cpp
  geometry/tie_points.cpp
  prepare/alignment.cpp
  prepare/coarse_match.cpp
  prepare/pair.cpp
  prepare/tracking.cpp
  prepare/view.cpp
  refine/consistency.cpp
  refine/finishing.cpp
  refine/median.cpp
  refine/plane_fit.cpp
  refine/planes.cpp
  refine/segments.cpp
  solve/banded_solve.cpp
  solve/passes.cpp)
target_link_libraries(normprod_vision PRIVATE opencv_features2d
  $<BUILD_INTERFACE:normprod_kernel_options>)
# That target counts the bits of 64 bytes in one instruction; Highway 1.0 builds it only on request.
set_source_files_properties(cost/cost_volume.cpp TARGET_DIRECTORY normprod_vision
  PROPERTIES COMPILE_DEFINITIONS HWY_WANT_AVX3_DL)
