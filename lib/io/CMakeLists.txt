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

normprod_add_library(io
  image/bmp.cpp
  image/fits.cpp
  image/formats.cpp
  image/image.cpp
  image/jpeg_and_webp.cpp
  image/netpbm.cpp
  image/numpy.cpp
  image/png.cpp
  image/samples.cpp
  image/tiff/decoder.cpp
  image/tiff/directory.cpp
  image/tiff/encoder.cpp
  image/tiff/memory_file.cpp
  image/tiff/metadata.cpp
  image/vips.cpp
  stereo/calibration.cpp
  stereo/calibration_entries.cpp
  stereo/dialects/benchmarks.cpp
  stereo/dialects/kalibr.cpp
  stereo/dialects/opencv.cpp
  stereo/dialects/parts.cpp
  stereo/dialects/ros.cpp
  stereo/dialects/zed.cpp
  stereo/disparity_file.cpp
  stereo/ply.cpp
  stereo/syntax/lines.cpp
  stereo/syntax/nested_entries.cpp
  stereo/syntax/npz.cpp
  stereo/syntax/xml.cpp
  stereo/syntax/yaml.cpp)
target_link_libraries(normprod_io
  PUBLIC normprod::model_io opencv_core
  PRIVATE opencv_calib3d opencv_imgproc EXPAT::EXPAT PkgConfig::IMAGING PkgConfig::ZIP TIFF::TIFF
    ZLIB::ZLIB yaml-cpp TBB::tbb)
