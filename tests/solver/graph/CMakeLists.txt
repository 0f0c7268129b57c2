find_library(GLPK_LIBRARY glpk REQUIRED)

normprod_add_test(graph
  SOURCES beliefs_test.cpp engine_test.cpp grid_agreement_test.cpp labeling_test.cpp
          numbers_test.cpp
  LIBRARIES normprod::solver normprod_kernel_options hwy::hwy ${GLPK_LIBRARY})
target_include_directories(graph_test PRIVATE
  ${PROJECT_SOURCE_DIR}/lib/solver ${PROJECT_SOURCE_DIR}/samples)

# Each cpp block of the library's manual is a program, which must build and succeed.
set(manual ${PROJECT_SOURCE_DIR}/docs/library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
set(number 0)
while(text MATCHES "```cpp\n([^`]*)```(.*)")
  set(code "${CMAKE_MATCH_1}")
  set(text "${CMAKE_MATCH_2}")
  math(EXPR number "${number} + 1")
  set(name library_example_${number})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@code@" @ONLY)
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  normprod_set_compile_options(${name})
  target_link_libraries(${name} PRIVATE normprod::solver normprod::model_io)
  add_test(NAME ${name} COMMAND ${name})
endwhile()

if(TARGET experiments)
  add_dependencies(graph_test dykstra experiments)
  add_test(NAME sample_dykstra COMMAND dykstra)
  set_tests_properties(sample_dykstra PROPERTIES PASS_REGULAR_EXPRESSION "0.500000, 0.866025")
  add_test(NAME sample_experiments COMMAND experiments --quick)
endif()
