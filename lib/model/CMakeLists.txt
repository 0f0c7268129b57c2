normprod_add_library(model grid_mrf.cpp pairwise_mrf.cpp validation.cpp)
target_link_libraries(normprod_model PUBLIC normprod::core PRIVATE TBB::tbb)
add_subdirectory(graph)
target_compile_options(normprod_model PRIVATE -fopenmp-simd)
