normprod_add_library(solver
  in_turn.cpp monitor.cpp options.cpp primal_dual.cpp summary.cpp units.cpp
  moves/min_cut.cpp reference/norm_product.cpp
  search/belief_search.cpp search/decoder.cpp search/labeling_search.cpp)
target_link_libraries(normprod_solver PUBLIC normprod::model PRIVATE TBB::tbb hwy::hwy)
add_subdirectory(gaussian)
add_subdirectory(grid)
add_subdirectory(pairwise)
add_subdirectory(graph)
