#pragma once

#include "stereo/calibration_entries.h"

#include <normprod/io/calibration.h>

// From each dialect's keys to the one rig.

namespace normprod::calibration {

struct Source {
  /// One or two.
  std::vector<Entries> files;
  CalibratedImages images;

  /// For a dialect whose keys say which camera they belong to.
  Entries merged() const;
};

Calibration read_middlebury(const Source& source);
Calibration read_kitti(const Source& source);
Calibration read_opencv(const Source& source);
Calibration read_ros(const Source& source);
Calibration read_ost(const Source& source);
Calibration read_kalibr(const Source& source);
Calibration read_euroc(const Source& source);
Calibration read_zed(const Source& source);

/// Keys of which an OpenCV calibration has at least one.
Words opencv_keys();

}  // namespace normprod::calibration
