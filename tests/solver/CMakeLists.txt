normprod_add_test(solver
  SOURCES certificate_test.cpp gaussian_test.cpp in_turn_test.cpp monitor_test.cpp reference_test.cpp
  LIBRARIES normprod::solver normprod_kernel_options hwy::hwy)
target_include_directories(solver_test PRIVATE ${PROJECT_SOURCE_DIR}/lib/solver)
add_subdirectory(grid)
add_subdirectory(pairwise)
add_subdirectory(graph)
