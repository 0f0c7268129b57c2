#pragma once

#include <normprod/io/text_file.h>
#include <normprod/model/stereo_rig.h>

#include <span>
#include <string>

namespace normprod {

/// The images that a calibration is read for. A KITTI or ZED file covers several kinds, and these
/// tell them apart.
struct CalibratedImages {
  int width = 0;
  int height = 0;
  bool colour = false;
};

/// Text or an archive, in memory.
struct CalibrationFile {
  Path path;
  std::string bytes;

  /// Throws FileError. Pipes work too.
  static CalibrationFile read(const Path& path);
};

struct Calibration {
  StereoRig rig;
  /// For people: "Middlebury", "KITTI, cameras 2 and 3".
  std::string kind;
  /// The file names the images' size, and they have it.
  bool states_size = false;
  /// It names no lens model, and its four coefficients suit both. The rig has them as a pinhole's.
  bool may_be_fisheye = false;
};

/// Reads one file or two, of Middlebury, KITTI, OpenCV, NumPy, ROS, Kalibr, EuRoC or ZED. Throws
/// FileError, also where the calibration says that it is for images of another size.
Calibration read_calibration(std::span<const CalibrationFile> files,
                             const CalibratedImages& images);
Calibration read_calibration(std::span<const TextFile> files, const CalibratedImages& images);

}  // namespace normprod
