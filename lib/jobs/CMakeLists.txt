normprod_add_library(jobs
  compare/compare.cpp
  compare/ladder.cpp
  images/denoise.cpp
  images/denoise_report.cpp
  images/stereo.cpp
  images/stereo_options.cpp
  images/stereo_rig.cpp
  run/job.cpp
  run/memory.cpp
  run/memory_reuse.cpp
  settings/common_options.cpp
  settings/config.cpp
  settings/option.cpp
  settings/presets.cpp
  settings/settings.cpp
  settings/suggestion.cpp
  solve/graph.cpp
  solve/pairwise.cpp
  solve/pairwise_shapes.cpp
  solve/slices.cpp
  solve/solve_options.cpp)
target_link_libraries(normprod_jobs
  PUBLIC normprod::io normprod::vision normprod::render
  PRIVATE TBB::tbb)
file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/config/*.ini)
normprod_embed(normprod_jobs ${presets})
