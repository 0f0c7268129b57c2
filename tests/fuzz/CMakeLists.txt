add_library(fuzzed_parsers STATIC parsers.cpp fuzzer.cpp)
normprod_set_compile_options(fuzzed_parsers)
target_link_libraries(fuzzed_parsers PUBLIC normprod_app)

normprod_add_test(parsers SOURCES parsers_test.cpp LIBRARIES fuzzed_parsers)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzzed_parsers -fsanitize=fuzzer)
  # No parser runs these, and instrumented they take many minutes to compile.
  foreach(name IN ITEMS solver vision render)
    target_compile_options(normprod_${name} PRIVATE -O0 -g0 -fno-sanitize=all -DHWY_COMPILE_ONLY_STATIC)
  endforeach()
endif()
