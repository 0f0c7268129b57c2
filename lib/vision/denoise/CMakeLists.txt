target_sources(normprod_vision PRIVATE
  denoiser.cpp
  fill.cpp
  haar_pyramid.cpp
  image_quality.cpp
  observation.cpp
  planes.cpp
  samples.cpp
  bm3d/bm3d.cpp
  bm3d/group_shrinkage.cpp
  bm3d/patch_matching.cpp
  learned/field.cpp
  learned/field_network.cpp
  learned/learned_restoration.cpp
  learned/local_means.cpp
  learned/patch_estimate.cpp
  noise/impulses.cpp
  noise/noise.cpp
  noise/noise_curve.cpp
  noise/noise_model.cpp
  noise/noise_network.cpp
  noise/stabiliser.cpp
  textbook/label_restoration.cpp
  textbook/labelled_grid.cpp
  textbook/level_field.cpp
  textbook/level_restoration.cpp)
normprod_embed(normprod_vision weights/field.bin weights/noise.bin)
