normprod_add_sample_maker(make_costs SOURCES make_costs.cpp LIBRARIES normprod::io)

# Tests and benchmarks render the stereo scene too, at sizes of their own, and the trainer its own.
add_library(normprod_scene STATIC scene/camera.cpp scene/scene.cpp scene/solid.cpp)
normprod_set_compile_options(normprod_scene)
target_include_directories(normprod_scene PUBLIC . scene)
target_link_libraries(normprod_scene PUBLIC opencv_core PRIVATE TBB::tbb)
normprod_add_sample_maker(make_stereo SOURCES make_stereo.cpp
  LIBRARIES normprod_scene normprod::io fmt::fmt)

normprod_add_sample_maker(make_uai SOURCES make_uai.cpp LIBRARIES normprod::io)
normprod_add_sample_maker(make_noisy SOURCES make_noisy.cpp
  LIBRARIES normprod_scene normprod::io opencv_imgproc)

normprod_add_sample_maker(make_scribbles SOURCES make_scribbles.cpp
  LIBRARIES normprod_scene normprod::io opencv_imgproc)

add_executable(dykstra EXCLUDE_FROM_ALL dykstra.cpp)
normprod_set_compile_options(dykstra)
target_link_libraries(dykstra PRIVATE normprod::solver)
add_dependencies(samples dykstra)

add_subdirectory(experiments)
