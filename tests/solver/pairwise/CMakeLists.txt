normprod_add_test(pairwise
  SOURCES beliefs_test.cpp labeling_test.cpp ../../model/pairwise_mrf_test.cpp
  LIBRARIES normprod::solver normprod_kernel_options hwy::hwy)
