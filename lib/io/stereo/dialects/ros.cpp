// ROS's CameraInfo: as a YAML file, as a printed message, or in the calibrator's ost.txt.

#include "stereo/dialects/parts.h"

#include <cmath>

namespace normprod::calibration {
namespace {

const Entry& projection_of(const Entries& camera) {
  return camera.at({"projection_matrix", "projection", "P"});
}

LensEntries lens_of(const Entries& camera) {
  // One release of the calibrator put the name of a fisheye's model under another key.
  const Entry* model = camera.find({"camera_model"});
  if (model == nullptr || model->name() == "pinhole") {
    if (const Entry* proper = camera.find({"distortion_model"})) model = proper;
  }
  return {intrinsics_of(camera.at({"camera_matrix", "K"})),
          camera.at({"distortion_coefficients", "distortion", "D"}), model};
}

Calibration rig_of(std::vector<Entries> cameras, const Source& source) {
  check_two_cameras(cameras);
  // The first camera is the origin, on whichever side of it the second one stands.
  const auto distance = [&](int view) {
    const auto projection = projection_of(cameras[view]).array<12>();
    return std::hypot(projection[3], projection[7]);
  };
  if (distance(0) > distance(1)) std::swap(cameras[0], cameras[1]);

  Calibration calibration{{.metres_per_unit = 1}, "ROS"};
  for (const Entries& file : source.files) {
    calibration.states_size |= check_stated_size(file, source.images);
  }
  set_lenses(calibration, lens_of(cameras[0]), lens_of(cameras[1]));
  Cameras rectified = projections_of(projection_of(cameras[0]), projection_of(cameras[1]));
  for (const int view : {0, 1}) {
    rectified[view].rotation =
        rotation_of(cameras[view].at({"rectification_matrix", "rectification", "R"}));
  }
  calibration.rig.rectified = rectified;
  return calibration;
}

}  // namespace

Calibration read_ros(const Source& source) { return rig_of(source.files, source); }

Calibration read_ost(const Source& source) {
  std::vector<Entries> cameras;
  for (const Entries& file : source.files) {
    const Words sections = file.sections_with("projection");
    if (sections.empty()) throw FileError(file.path(), "no section here has a 'projection'");
    for (const std::string& section : sections) {
      cameras.push_back(file.within(section));
      if (cameras.size() > 2) check_two_cameras(cameras);
    }
  }
  return rig_of(std::move(cameras), source);
}

}  // namespace normprod::calibration
