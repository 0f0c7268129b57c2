normprod_add_test(network SOURCES convolution_test.cpp LIBRARIES normprod::vision hwy::hwy)
target_include_directories(network_test PRIVATE ${PROJECT_SOURCE_DIR}/lib/vision)
