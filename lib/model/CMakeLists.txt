normprod_add_library(model buffer.cpp grid_mrf.cpp)
target_link_libraries(normprod_model PRIVATE TBB::tbb fmt::fmt)
add_subdirectory(graph)
target_compile_options(normprod_model PRIVATE -fopenmp-simd)
