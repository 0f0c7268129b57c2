add_library(fuzzed_parsers STATIC parsers.cpp fuzzer.cpp)
normprod_set_compile_options(fuzzed_parsers)
target_link_libraries(fuzzed_parsers PUBLIC normprod_app)

normprod_add_test(parsers SOURCES parsers_test.cpp LIBRARIES fuzzed_parsers)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzzed_parsers -fsanitize=fuzzer)
endif()
