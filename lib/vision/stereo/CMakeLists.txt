target_sources(normprod_vision PRIVATE
  errors.cpp
  stereo.cpp
  cost/consistency.cpp
  cost/contrast.cpp
  cost/cost_volume.cpp
  cost/textbook_model.cpp
  geometry/geometry.cpp
  geometry/tie_points.cpp
  learned/candidates.cpp
  learned/forecast.cpp
  learned/fusion.cpp
  learned/learned_model.cpp
  learned/modes.cpp
  learned/networks.cpp
  learned/node_costs.cpp
  learned/node_inputs.cpp
  learned/pixel_inputs.cpp
  learned/rough_match.cpp
  learned/frames.cpp
  prepare/alignment.cpp
  prepare/coarse_match.cpp
  prepare/diagnosis.cpp
  prepare/pair.cpp
  prepare/tracking.cpp
  prepare/view.cpp
  solve/banded_solve.cpp
  solve/enlarge.cpp)
target_link_libraries(normprod_vision PRIVATE opencv_features2d
  $<BUILD_INTERFACE:normprod_kernel_options>)
normprod_embed(normprod_vision weights/nodes.bin weights/pixels.bin)
# That target counts the bits of 64 bytes in one instruction; Highway 1.0 builds it only on request.
set_source_files_properties(cost/cost_volume.cpp learned/node_costs.cpp learned/pixel_inputs.cpp
  TARGET_DIRECTORY normprod_vision PROPERTIES COMPILE_DEFINITIONS HWY_WANT_AVX3_DL)
