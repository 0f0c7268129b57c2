cmake_minimum_required(VERSION 3.22)
project(normprod
  VERSION 0.1.0
  DESCRIPTION "Stereo, denoising and graphical models by norm-product, with certified gaps"
  LANGUAGES CXX)

option(NORMPROD_VISION "Build the image libraries and the program, which need OpenCV"
  ${PROJECT_IS_TOP_LEVEL})
option(NORMPROD_TESTS "Build the tests and the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/targets.cmake)

find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
if(NORMPROD_VISION)
  find_package(OpenCV REQUIRED COMPONENTS core imgproc features2d calib3d)
  find_package(nlohmann_json REQUIRED)
endif()

add_subdirectory(lib/core)
add_subdirectory(lib/model)
add_subdirectory(lib/solver)
add_subdirectory(lib/io)

if(NORMPROD_VISION)
  add_subdirectory(lib/vision)
  add_subdirectory(lib/render)
  add_subdirectory(lib/jobs)
  add_subdirectory(app)
  add_custom_target(samples ALL)
  add_subdirectory(samples)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(NORMPROD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
