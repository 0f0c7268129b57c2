normprod_add_test(grid
  SOURCES beliefs_test.cpp engine_test.cpp labeling_test.cpp messages_test.cpp moves_test.cpp
          solver_test.cpp stopping_test.cpp thin_test.cpp windows_test.cpp
          ../../model/grid_mrf_test.cpp
  LIBRARIES normprod::solver normprod_kernel_options hwy::hwy)
target_include_directories(grid_test PRIVATE ${PROJECT_SOURCE_DIR}/lib/solver)
