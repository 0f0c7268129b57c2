foreach(way IN ITEMS program deb find_package fetch_content)
  add_test(NAME install_${way}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endforeach()

# Built here too, so that it is linted.
add_executable(consumer consumer/main.cpp)
normprod_set_compile_options(consumer)
target_link_libraries(consumer PRIVATE normprod::solver)
