normprod_add_library(solver
  in_turn.cpp monitor.cpp options.cpp primal_dual.cpp summary.cpp reference/norm_product.cpp)
target_link_libraries(normprod_solver PUBLIC normprod::model PRIVATE TBB::tbb hwy::hwy)
add_subdirectory(gaussian)
add_subdirectory(grid)
add_subdirectory(graph)
