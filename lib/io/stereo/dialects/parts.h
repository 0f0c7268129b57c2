#pragma once

#include "stereo/dialects/dialects.h"

// The parts of a rig that several dialects write alike. Each fails with the entry's file and line.

namespace normprod::calibration {

using Matrix = std::array<double, 9>;
using Cameras = std::array<RectifiedCamera, 2>;

Matrix intrinsics_of(const Entry& entry);
/// From fx, fy, cx and cy. `entry` takes the blame.
Matrix intrinsics_of(const std::array<double, 4>& numbers, const Entry& entry);

/// From a matrix, or from a rotation vector.
Matrix rotation_of(const Entry& entry);
Matrix rotation_of(const std::vector<double>& numbers, const Entry& entry);

Cameras projections_of(const Entry& first, const Entry& second);

/// Both lenses, as a file gives them.
struct LensEntries {
  Matrix intrinsics;
  const Entry& distortion;
  /// Null where the file names no model.
  const Entry* model = nullptr;
};
void set_lenses(Calibration& calibration, const LensEntries& first, const LensEntries& second);

/// Fails unless the images have this width and height.
void check_size(const Entry& entry, std::array<double, 2> size, const CalibratedImages& images);
/// Checks the size under any of its usual keys. False if there is none.
bool check_stated_size(const Entries& entries, const CalibratedImages& images);

/// Fails unless there are two, for a dialect that has a file or a section for each.
void check_two_cameras(const std::vector<Entries>& cameras);

}  // namespace normprod::calibration
