#pragma once

#include <normprod/io/text_file.h>
#include <normprod/model/stereo_rig.h>

#include <span>
#include <string>

namespace normprod {

/// The images that a calibration is read for. A KITTI file covers a grey and a colour pair, both
/// raw and rectified, and these tell them apart.
struct CalibratedImages {
  int width = 0;
  int height = 0;
  bool colour = false;
};

struct Calibration {
  StereoRig rig;
  /// For people: "Middlebury", "KITTI, cameras 2 and 3".
  std::string kind;
};

/// Reads Middlebury's calib.txt, KITTI's calib.txt or calib_cam_to_cam.txt, OpenCV's YAML in one
/// file or two, or ROS's two YAML files in either order. Throws FileError, also where the
/// calibration is for images of another size.
Calibration read_calibration(std::span<const TextFile> files, const CalibratedImages& images);

}  // namespace normprod
