# Files as such, and those of models. It needs no OpenCV.
normprod_add_library(model_io
  file/file_error.cpp
  file/input_file.cpp
  file/output_files.cpp
  file/text_file.cpp
  npy/header.cpp
  npy/npy.cpp
  uai/answer.cpp
  uai/evidence.cpp
  uai/model.cpp
  uai/words.cpp)
target_link_libraries(normprod_model_io PUBLIC normprod::model PRIVATE TBB::tbb)

if(NOT NORMPROD_VISION)
  return()
endif()

find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(EXIF REQUIRED IMPORTED_TARGET GLOBAL libexif)

normprod_add_library(io
  image/image.cpp
  image/jpeg.cpp
  image/netpbm.cpp
  image/orientation.cpp
  image/png_decoder.cpp
  image/png_encoder.cpp
  image/tiff.cpp
  stereo/calibration.cpp
  stereo/calibration_entries.cpp
  stereo/disparity_file.cpp
  stereo/ply.cpp)
# OpenCV's imgcodecs would take ten times as long to load as the rest of the program.
target_link_libraries(normprod_io
  PUBLIC normprod::model_io opencv_core
  PRIVATE opencv_imgproc PNG::PNG JPEG::JPEG TIFF::TIFF PkgConfig::EXIF yaml-cpp TBB::tbb)
