# find_package(normprod) gives normprod::solver, normprod::model and normprod::model_io, and needs no
# OpenCV. COMPONENTS vision adds normprod::vision, normprod::io, normprod::render and normprod::jobs.

include(CMakeFindDependencyMacro)
find_dependency(TBB)
find_dependency(fmt)
find_dependency(hwy)
include(${CMAKE_CURRENT_LIST_DIR}/normprod-solver.cmake)

foreach(component IN LISTS normprod_FIND_COMPONENTS)
  if(NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/normprod-${component}.cmake)
    set(normprod_NOT_FOUND_MESSAGE "This installation has no component '${component}'.")
    set(normprod_FOUND FALSE)
    return()
  endif()
endforeach()

if("vision" IN_LIST normprod_FIND_COMPONENTS)
  find_dependency(OpenCV COMPONENTS core imgproc features2d calib3d)
  find_dependency(EXPAT)
  find_dependency(TIFF)
  find_dependency(ZLIB)
  find_dependency(yaml-cpp)
  find_dependency(PkgConfig)
  pkg_check_modules(IMAGING REQUIRED IMPORTED_TARGET vips cfitsio)
  pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
  include(${CMAKE_CURRENT_LIST_DIR}/normprod-vision.cmake)
endif()
