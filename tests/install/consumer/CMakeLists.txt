# Someone else's project, which uses the solver.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(NORMPROD_URL)
  include(FetchContent)
  FetchContent_Declare(normprod GIT_REPOSITORY ${NORMPROD_URL} GIT_TAG main)
  FetchContent_MakeAvailable(normprod)
else()
  find_package(normprod 0.1 REQUIRED COMPONENTS solver ${MORE_COMPONENTS})
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE normprod::solver)
if(MORE_COMPONENTS)
  target_link_libraries(consumer PRIVATE normprod::vision normprod::io normprod::render)
endif()
