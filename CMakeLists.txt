cmake_minimum_required(VERSION 3.22)
project(normprod
  VERSION 0.1.0
  DESCRIPTION "Stereo, denoising and graphical models by norm-product, with certified gaps"
  LANGUAGES CXX)

option(NORMPROD_VISION "Build the image libraries and the program, which need OpenCV"
  ${PROJECT_IS_TOP_LEVEL})
option(NORMPROD_PYTHON "Build the Python package, which needs nanobind and NumPy" OFF)
option(NORMPROD_TESTS "Build the tests and the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(lib/core)
add_subdirectory(lib/model)
add_subdirectory(lib/solver)
add_subdirectory(lib/io)

if(NORMPROD_VISION)
  add_subdirectory(lib/vision)
  add_subdirectory(lib/render)
  add_subdirectory(lib/jobs)
endif()

if(NORMPROD_PYTHON)
  add_subdirectory(python)
endif()

# A wheel holds the Python package alone.
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  return()
endif()

if(NORMPROD_VISION)
  add_subdirectory(app)
  add_custom_target(samples ALL)
  add_subdirectory(samples)
  add_subdirectory(training/stereo/native)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(NORMPROD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
