normprod_add_library(solver monitor.cpp options.cpp primal_dual.cpp summary.cpp)
target_link_libraries(normprod_solver PUBLIC normprod::model PRIVATE TBB::tbb fmt::fmt hwy::hwy)
add_subdirectory(grid)
add_subdirectory(graph)
