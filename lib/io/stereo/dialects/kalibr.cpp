// Kalibr's chain of cameras, and EuRoC's sensor.yaml, which describes one camera in the same words.

#include "stereo/dialects/parts.h"

#include <fmt/core.h>

#include <opencv2/core.hpp>
#include <opencv2/core/affine.hpp>

namespace normprod::calibration {
namespace {

/// 4 × 4, or without the last row.
cv::Affine3d motion_of(const Entry& entry) {
  const std::vector<double> m = entry.numbers({12, 16});
  const Matrix turn = rotation_of({m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]}, entry);
  return {cv::Matx33d(turn.data()), cv::Vec3d(m[3], m[7], m[11])};
}

cv::Affine3d body_to_camera(const Entries& camera) {
  if (const Entry* to_body = camera.find({"T_BS", "T_imu_cam"})) return motion_of(*to_body).inv();
  return motion_of(camera.at({"T_cam_imu"}));
}

RelativePose pose_of(const Entries& first, const Entries& second) {
  const bool chained =
      second.find({"T_cn_cnm1"}) || !second.find({"T_BS", "T_imu_cam", "T_cam_imu"});
  const cv::Affine3d motion = chained ? motion_of(second.at({"T_cn_cnm1"}))
                                      : body_to_camera(second) * body_to_camera(first).inv();
  const cv::Matx33d turn = motion.rotation();
  const cv::Vec3d shift = motion.translation();
  return {std::to_array(turn.val), std::to_array(shift.val)};
}

LensEntries lens_of(const Entries& camera) {
  if (const Entry* model = camera.find({"camera_model"}); model && model->name() != "pinhole") {
    model->fail(fmt::format("is {}; calibrate as pinhole-radtan or pinhole-equi instead",
                            in_quotes(model->name())));
  }
  const Entry& intrinsics = camera.at({"intrinsics"});
  return {intrinsics_of(intrinsics.array<4>(), intrinsics),
          camera.at({"distortion_coeffs", "distortion_coefficients"}),
          camera.find({"distortion_model"})};
}

Calibration rig_of(const std::vector<Entries>& cameras, const CalibratedImages& images,
                   std::string kind) {
  check_two_cameras(cameras);
  Calibration calibration{{.metres_per_unit = 1}, std::move(kind)};
  const LensEntries first = lens_of(cameras[0]);
  set_lenses(calibration, first, lens_of(cameras[1]));
  for (const Entries& camera : cameras) {
    const Entry* size = camera.find({"resolution"});
    if (size != nullptr) check_size(*size, size->array<2>(), images);
    calibration.states_size |= size != nullptr;
  }
  calibration.rig.pose = pose_of(cameras[0], cameras[1]);
  return calibration;
}

}  // namespace

Calibration read_kalibr(const Source& source) {
  const Entries chain = source.merged();
  return rig_of({chain.within("cam0"), chain.within("cam1")}, source.images,
                "Kalibr, cameras 0 and 1");
}

Calibration read_euroc(const Source& source) {
  return rig_of(source.files, source.images, "EuRoC");
}

}  // namespace normprod::calibration
