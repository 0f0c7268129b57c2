// What people save from stereoCalibrate and stereoRectify, under names of their own choice.

#include "stereo/dialects/parts.h"

#include <cmath>

namespace normprod::calibration {
namespace {

/// A matrix that each camera has.
struct PerCamera {
  Words stems;

  /// As in M1, cameraMatrixL, mtx_left and LEFT.K.
  Words keys(int view) const {
    const std::string side = view == 0 ? "left" : "right";
    Words all;
    for (const std::string& stem : stems) {
      all.insert(all.end(),
                 {stem + std::to_string(view + 1), stem + side[0], stem + side, side + stem});
    }
    return all;
  }
};

const PerCamera intrinsics{
    {"M", "K", "camera_matrix", "mtx", "CM", "intrinsic", "intrinsics", "intrinsic_matrix"}};
const PerCamera distortion{{"D", "dist", "dist_coeff", "dist_coeffs", "camera_dist_coeff",
                            "distortion", "distortion_coeffs", "distortion_coefficients"}};
const PerCamera rectification{{"R", "rect", "rectification", "rectification_matrix"}};
const PerCamera projection{{"P", "proj", "proj_matrix", "projection", "projection_matrix"}};
const Words rotation{"R", "rot", "rotation", "rotation_matrix", "rotation_vector"};
const Words translation{"T", "trans", "translation", "translation_vector", "translation_matrix"};

/// Q takes (x, y, disparity, 1) to a point in space. Only T tells along which axis the rig lies.
Cameras cameras_of_reprojection(const Entry& entry, const Entry* shift) {
  const auto q = entry.array<16>();
  if (q[11] <= 0 || std::abs(q[14]) < 1e-15) {
    entry.fail("needs a positive focal length, and a baseline");
  }
  const bool vertical = shift && std::abs(shift->array<3>()[1]) > std::abs(shift->array<3>()[0]);
  const double position = 1 / q[14];
  const Pinhole first{q[11], q[11], -q[3], -q[7]};
  Pinhole second = first;
  (vertical ? second.cy : second.cx) += q[15] * position;
  return {RectifiedCamera::at(0, 0, first),
          RectifiedCamera::at(vertical ? 0 : position, vertical ? position : 0, second)};
}

std::optional<Cameras> rectified_cameras(const Entries& entries) {
  if (const Entry* first = entries.find(projection.keys(0))) {
    return projections_of(*first, entries.at(projection.keys(1)));
  }
  const Entry* q = entries.find({"Q"});
  if (q == nullptr) return std::nullopt;
  return cameras_of_reprojection(*q, entries.find(translation));
}

RelativePose pose_of(const Entries& entries) {
  const Entry* shift = entries.find(translation);
  if (shift == nullptr) {
    throw FileError(entries.path(), "there is no 'R' and 'T'; give the extrinsics' file as well");
  }
  return {rotation_of(entries.at(rotation)), shift->array<3>()};
}

}  // namespace

Words opencv_keys() {
  Words keys = intrinsics.keys(0);
  for (const Words& more : {projection.keys(0), rotation, Words{"Q"}}) {
    keys.insert(keys.end(), more.begin(), more.end());
  }
  return keys;
}

Calibration read_opencv(const Source& source) {
  const Entries entries = source.merged();
  Calibration calibration{{}, "OpenCV", check_stated_size(entries, source.images)};
  StereoRig& rig = calibration.rig;
  const Entry* first_turn = entries.find(rectification.keys(0));
  if (entries.find(intrinsics.keys(0)) == nullptr) {
    if (const Entry* turn = first_turn ? first_turn : entries.find(rotation)) {
      turn->fail("is of raw cameras, whose 'M1' is missing; give the intrinsics' file as well");
    }
    rig.rectified = rectified_cameras(entries);
    return calibration;
  }

  const auto lens = [&](int view) {
    return LensEntries{intrinsics_of(entries.at(intrinsics.keys(view))),
                       entries.at(distortion.keys(view)), entries.find({"distortion_model"})};
  };
  const LensEntries first = lens(0);
  set_lenses(calibration, first, lens(1));
  rig.rectified = rectified_cameras(entries);
  if (rig.rectified && first_turn) {
    for (const int view : {0, 1}) {
      (*rig.rectified)[view].rotation = rotation_of(entries.at(rectification.keys(view)));
    }
  } else {
    rig.pose = pose_of(entries);
  }
  return calibration;
}

}  // namespace normprod::calibration
