#include <normprod/io/calibration.h>

#include "stereo/calibration_entries.h"

#include <fmt/core.h>

#include <cmath>
#include <opencv2/core.hpp>
#include <stdexcept>

namespace normprod {
namespace {

using Entry = CalibrationEntry;
using Entries = CalibrationEntries;

/// A 3 × 3 matrix of intrinsics, or a 3 × 4 projection.
template <std::size_t count>
std::array<double, count> camera_matrix(const Entry& entry) {
  const auto matrix = entry.array<count>();
  if (matrix[0] <= 0 || matrix[count / 3 + 1] <= 0) entry.fail("needs a positive focal length");
  return matrix;
}

std::array<double, 9> rotation_of(const Entry& entry) {
  const auto rotation = entry.array<9>();
  const cv::Matx33d matrix(rotation.data());
  if (cv::norm(matrix * matrix.t() - cv::Matx33d::eye()) > 0.05) entry.fail("is not a rotation");
  return rotation;
}

Lens lens_of(const Entry& intrinsics, const Entry& distortion, bool fisheye = false) {
  return {camera_matrix<9>(intrinsics),
          fisheye ? distortion.numbers({4}) : distortion.numbers({0, 4, 5, 8, 12, 14}), fisheye};
}

RectifiedCamera pinhole(double focal_x, double focal_y, double centre_x, double centre_y,
                        double position) {
  return {.projection = {focal_x, 0, centre_x, -focal_x * position,  //
                         0, focal_y, centre_y, 0,                    //
                         0, 0, 1, 0}};
}

std::array<RectifiedCamera, 2> projections_of(const Entry& left, const Entry& right) {
  const std::array cameras{RectifiedCamera{.projection = camera_matrix<12>(left)},
                           RectifiedCamera{.projection = camera_matrix<12>(right)}};
  if (cameras[1].projection[3] >= cameras[0].projection[3]) {
    right.fail("must put the second camera to the right of the first, by a negative 4th number");
  }
  return cameras;
}

bool has_size(const CalibratedImages& images, std::array<double, 2> size) {
  return size[0] == images.width && size[1] == images.height;
}

void check_size(const Entry& entry, std::array<double, 2> size, const CalibratedImages& images) {
  if (has_size(images, size)) return;
  entry.fail(
      fmt::format("says that the calibration is for a size of {} × {}, but the images are "
                  "{} × {}; scale or crop the calibration as the images were",
                  size[0], size[1], images.width, images.height));
}

void check_stated_size(const Entries& entries, const CalibratedImages& images) {
  const Entry* width = entries.find({"width", "image_width"});
  const Entry* height = entries.find({"height", "image_height"});
  if (width && height) check_size(*width, {width->number(), height->number()}, images);
  if (const Entry* size = entries.find({"image_size"})) check_size(*size, size->array<2>(), images);
}

Calibration middlebury(const Entries& entries) {
  const auto left = camera_matrix<9>(entries.at({"cam0"}));
  const Entry* doffs = entries.find({"doffs"});
  const double offset = doffs ? doffs->number() : entries.at({"cam1"}).array<9>()[2] - left[2];
  const Entry& baseline = entries.at({"baseline"});
  if (baseline.number() <= 0) baseline.fail("must be positive");
  const std::array cameras{pinhole(left[0], left[4], left[2], left[5], 0),
                           pinhole(left[0], left[4], left[2] + offset, left[5], baseline.number())};
  return {{.rectified = cameras, .metres_per_unit = 1e-3}, "Middlebury"};
}

Calibration kitti(const Entries& entries, const CalibratedImages& images) {
  const bool has_colour = entries.find({"P_rect_02", "P2"}) != nullptr;
  const bool has_grey = entries.find({"P_rect_00", "P0"}) != nullptr;
  const int first = has_colour && (images.colour || !has_grey) ? 2 : 0;
  const auto key = [&](std::string_view stem, int view) {
    return fmt::format("{}{}", stem, first + view);
  };
  const auto entry = [&](std::string_view stem, int view) { return entries.at({key(stem, view)}); };
  const std::string_view projection = entries.find({key("P", 0)}) ? "P" : "P_rect_0";
  auto cameras = projections_of(entry(projection, 0), entry(projection, 1));

  StereoRig rig{.metres_per_unit = 1};
  const Entry* raw_size = entries.find({key("S_0", 0)});
  const Entry* rectified_size = entries.find({key("S_rect_0", 0)});
  if (raw_size && rectified_size && has_size(images, raw_size->array<2>())) {
    const auto [width, height] = rectified_size->array<2>();
    if (std::min(width, height) < 1 || std::max(width, height) > 2.0 * images.width) {
      rectified_size->fail("is far from the raw images' size");
    }
    rig.rectified_size = {static_cast<int>(width), static_cast<int>(height)};
    rig.lenses = {lens_of(entry("K_0", 0), entry("D_0", 0)),
                  lens_of(entry("K_0", 1), entry("D_0", 1))};
    for (const int view : {0, 1}) cameras[view].rotation = rotation_of(entry("R_rect_0", view));
  } else if (rectified_size) {
    check_size(*rectified_size, rectified_size->array<2>(), images);
  }
  rig.rectified = cameras;
  return {rig, fmt::format("KITTI, cameras {} and {}", first, first + 1)};
}

/// Q takes (x, y, disparity, 1) to a point in space.
std::array<RectifiedCamera, 2> cameras_of_reprojection(const Entry& entry) {
  const auto q = entry.array<16>();
  if (q[11] <= 0 || q[14] < 1e-15) entry.fail("needs a positive focal length and baseline");
  return {pinhole(q[11], q[11], -q[3], -q[7], 0),
          pinhole(q[11], q[11], q[15] / q[14] - q[3], -q[7], 1 / q[14])};
}

const Entries::Spellings opencv_left_intrinsics{"M1", "K1", "camera_matrix_1"};

Calibration opencv(const Entries& entries) {
  StereoRig rig;
  if (const Entry* left = entries.find(opencv_left_intrinsics)) {
    rig.lenses = {
        lens_of(*left, entries.at({"D1", "dist_coeffs_1"})),
        lens_of(entries.at({"M2", "K2", "camera_matrix_2"}), entries.at({"D2", "dist_coeffs_2"}))};
  } else if (const Entry* rotation = entries.find({"R", "R1"})) {
    rotation->fail("is of raw cameras, whose 'M1' is missing; give the intrinsics' file as well");
  }
  if (entries.find({"P1"}) && (!rig.lenses || entries.find({"R1"}))) {
    auto cameras = projections_of(entries.at({"P1"}), entries.at({"P2"}));
    if (rig.lenses) {
      cameras[0].rotation = rotation_of(entries.at({"R1"}));
      cameras[1].rotation = rotation_of(entries.at({"R2"}));
    }
    rig.rectified = cameras;
  } else if (!rig.lenses) {
    rig.rectified = cameras_of_reprojection(entries.at({"Q"}));
  } else if (const Entry* translation = entries.find({"T"})) {
    const auto shift = translation->array<3>();
    if (-shift[0] <= std::abs(shift[1])) {
      translation->fail("must put the second camera to the right of the first, by a negative x");
    }
    rig.pose = {rotation_of(entries.at({"R"})), shift};
  } else {
    throw FileError(entries.path(), "there is no 'R' and 'T'; give the extrinsics' file as well");
  }
  return {rig, "OpenCV"};
}

Calibration ros(std::vector<Entries> files) {
  if (files.size() != 2) {
    throw FileError(files[0].path(), "a ROS file holds one camera; give the other's file as well");
  }
  const auto projection = [&](int view) { return files[view].at({"projection_matrix"}); };
  if (projection(0).array<12>()[3] < projection(1).array<12>()[3]) std::swap(files[0], files[1]);
  auto cameras = projections_of(projection(0), projection(1));
  std::array<Lens, 2> lenses;
  for (const int view : {0, 1}) {
    const Entry* model = files[view].find({"distortion_model"});
    const std::string name = model && !model->words.empty() ? model->words[0] : "plumb_bob";
    const bool fisheye = name == "equidistant";
    if (!fisheye && name != "plumb_bob" && name != "rational_polynomial") {
      model->fail("must be plumb_bob, rational_polynomial or equidistant");
    }
    lenses[view] = lens_of(files[view].at({"camera_matrix"}),
                           files[view].at({"distortion_coefficients"}), fisheye);
    cameras[view].rotation = rotation_of(files[view].at({"rectification_matrix"}));
  }
  return {{.lenses = lenses, .rectified = cameras, .metres_per_unit = 1}, "ROS"};
}

}  // namespace

Calibration read_calibration(std::span<const TextFile> files, const CalibratedImages& images) {
  if (files.empty() || files.size() > 2) {
    throw std::invalid_argument("a calibration comes in one file or two");
  }
  std::vector<Entries> each(files.begin(), files.end());
  for (const Entries& entries : each) check_stated_size(entries, images);
  if (each[0].find({"projection_matrix"})) return ros(std::move(each));

  Entries& all = each[0];
  if (each.size() == 2) all.merge(each[1]);
  if (all.find({"cam0"})) return middlebury(all);
  if (all.find({"P_rect_00", "P_rect_02", "P0", "P3"})) return kitti(all, images);
  if (all.find(opencv_left_intrinsics) || all.find({"R", "P1", "Q"})) return opencv(all);
  throw FileError(all.path(),
                  "this is no stereo calibration: it has none of Middlebury's 'cam0', KITTI's "
                  "'P_rect_02' or 'P0', OpenCV's 'M1', 'P1' or 'Q', and ROS's 'projection_matrix'");
}

}  // namespace normprod
