find_package(EXPAT REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET GLOBAL libzip)

target_sources(normprod_io PRIVATE
  dialects/benchmarks.cpp
  dialects/kalibr.cpp
  dialects/opencv.cpp
  dialects/parts.cpp
  dialects/ros.cpp
  dialects/zed.cpp
  syntax/lines.cpp
  syntax/nested_entries.cpp
  syntax/npz.cpp
  syntax/xml.cpp
  syntax/yaml.cpp)
target_link_libraries(normprod_io PRIVATE opencv_calib3d EXPAT::EXPAT PkgConfig::ZIP)
