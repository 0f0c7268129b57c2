#include <normprod/vision/stereo_geometry.h>

#include "stereo/prepare/view.h"
#include "stereo/rows.h"

#include <normprod/core/require.h>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace normprod {
namespace {

cv::Matx33d matrix_of(const std::array<double, 9>& rows) { return cv::Matx33d(rows.data()); }

bool is_vertical(Direction direction) {
  return direction == Direction::below || direction == Direction::above;
}

/// Zoomed so that every rectified pixel lies inside the raw images. A fisheye, whose whole view no
/// plane may hold, keeps the scale that it has at its centre.
std::array<RectifiedCamera, 2> rectified_cameras(const StereoRig& rig, cv::Size size) {
  if (!rig.lenses || !rig.pose) {
    require(rig.rectified.has_value(), "a rig needs its lenses and its pose");
    return *rig.rectified;
  }
  const cv::Vec3d shift(rig.pose->translation.data());
  require(std::hypot(shift[0], shift[1]) > std::abs(shift[2]),
          "the calibration's cameras stand neither side by side nor one above the other");
  const auto& [first, second] = *rig.lenses;
  const auto distortion = [](const Lens& lens) {
    return lens.fisheye || lens.distortion.empty() ? std::vector(4, 0.0) : lens.distortion;
  };
  std::array<RectifiedCamera, 2> cameras;
  const auto rotation = [&](int view) { return cv::Mat1d(3, 3, cameras[view].rotation.data()); };
  const auto projection = [&](int view) {
    return cv::Mat1d(3, 4, cameras[view].projection.data());
  };
  cv::stereoRectify(matrix_of(first.intrinsics), distortion(first), matrix_of(second.intrinsics),
                    distortion(second), size, matrix_of(rig.pose->rotation), shift, rotation(0),
                    rotation(1), projection(0), projection(1), cv::noArray(),
                    cv::CALIB_ZERO_DISPARITY, 0);
  return cameras;
}

}  // namespace

cv::Mat turned_for_matching(const cv::Mat& image, Direction second_camera) {
  if (second_camera != Direction::above || image.empty()) return turned_back(image, second_camera);
  cv::Mat turned;
  cv::rotate(image, turned, cv::ROTATE_90_CLOCKWISE);
  return turned;
}

cv::Mat turned_back(const cv::Mat& image, Direction second_camera) {
  if (second_camera == Direction::right || image.empty()) return image;
  cv::Mat turned;
  if (second_camera == Direction::left) cv::flip(image, turned, 1);
  if (second_camera == Direction::below) cv::transpose(image, turned);
  if (second_camera == Direction::above) cv::rotate(image, turned, cv::ROTATE_90_COUNTERCLOCKWISE);
  return turned;
}

StereoGeometry::StereoGeometry(StereoRig rig, cv::Size image_size)
    : rig_(std::move(rig)),
      cameras_(rectified_cameras(rig_, image_size)),
      image_size_(image_size),
      rectified_size_(image_size) {
  if (const auto size = rig_.rectified_size) rectified_size_ = {(*size)[0], (*size)[1]};
  require(focal_length() > 0 && baseline() > 0, "the calibration's cameras cannot be rectified");
}

void StereoGeometry::take_images_as_rectified() {
  require(rig_.rectified.has_value(), "the calibration does not describe the rectified images");
  rig_.lenses.reset();
  cameras_ = *rig_.rectified;
}

void StereoGeometry::exchange_cameras() {
  std::swap(cameras_[0], cameras_[1]);
  if (rig_.lenses) std::ranges::reverse(*rig_.lenses);
  if (rig_.rectified) std::ranges::reverse(*rig_.rectified);
}

cv::Vec2d StereoGeometry::position() const {
  const auto& first = cameras_[0].projection;
  const auto& second = cameras_[1].projection;
  return {(first[3] - second[3]) / first[0], (first[7] - second[7]) / first[5]};
}

Direction StereoGeometry::direction() const {
  const cv::Vec2d at = position();
  if (std::abs(at[1]) > std::abs(at[0])) return at[1] > 0 ? Direction::below : Direction::above;
  return at[0] > 0 ? Direction::right : Direction::left;
}

cv::Vec2d StereoGeometry::axis() const {
  const int along = is_vertical(direction()) ? 1 : 0;
  cv::Vec2d unit;
  unit[along] = std::copysign(1, position()[along]);
  return unit;
}

double StereoGeometry::focal_length() const {
  const Pinhole camera = cameras_[0].pinhole();
  return is_vertical(direction()) ? camera.fy : camera.fx;
}

double StereoGeometry::baseline() const {
  return rig_.metres_per_unit.value_or(1) * position().dot(axis());
}

double StereoGeometry::offset() const {
  const Pinhole first = cameras_[0].pinhole();
  const Pinhole second = cameras_[1].pinhole();
  return axis().dot({second.cx - first.cx, second.cy - first.cy});
}

std::vector<cv::Point2f> StereoGeometry::rectified(int view,
                                                   std::vector<cv::Point2f> points) const {
  if (!rig_.lenses) return points;
  const Lens& lens = (*rig_.lenses)[view];
  const cv::Matx33d rotation = matrix_of(cameras_[view].rotation);
  const cv::Matx34d projection(cameras_[view].projection.data());
  if (lens.fisheye) {
    cv::fisheye::undistortPoints(points, points, matrix_of(lens.intrinsics), lens.distortion,
                                 rotation, projection);
  } else {
    // The default of five steps leaves pixels of error at the edge of a wide lens.
    const cv::TermCriteria steps(cv::TermCriteria::COUNT, 30, 0);
    cv::undistortPoints(points, points, matrix_of(lens.intrinsics), lens.distortion, rotation,
                        projection, steps);
  }
  return points;
}

double StereoGeometry::share_explained(const TiePoints& points, double tolerance) const {
  if (points[0].empty()) return 0;
  const TiePoints seen{rectified(0, points[0]), rectified(1, points[1])};
  const cv::Point2d along(axis());
  const auto in_view = [&](cv::Point2f point) { return cv::Rect2f({}, size()).contains(point); };
  int shown = 0;
  int explained = 0;
  for (std::size_t k = 0; k < seen[0].size(); ++k) {
    // A fisheye sees further than its rectified view, where errors grow without bound.
    if (!in_view(seen[0][k])) continue;
    const cv::Point2d move = seen[0][k] - seen[1][k];
    shown += 1;
    explained += std::abs(move.cross(along)) < tolerance && move.dot(along) + offset() > -tolerance;
  }
  return 1.0 * explained / std::max(shown, 1);
}

cv::Mat StereoGeometry::remapped(int view, const cv::Mat& image, int interpolation,
                                 int border) const {
  if (!rig_.lenses) return image;
  const Lens& lens = (*rig_.lenses)[view];
  cv::Mat whole;
  cv::Mat fraction;
  const auto map_with = [&](auto make_maps) {
    make_maps(matrix_of(lens.intrinsics), lens.distortion, matrix_of(cameras_[view].rotation),
              cv::Matx34d(cameras_[view].projection.data()), rectified_size_, CV_16SC2, whole,
              fraction);
  };
  if (lens.fisheye) {
    map_with(cv::fisheye::initUndistortRectifyMap);
  } else {
    map_with(cv::initUndistortRectifyMap);
  }
  cv::Mat result;
  cv::remap(image, result, whole, fraction, interpolation, border);
  return result;
}

cv::Mat StereoGeometry::rectified(int view, const cv::Mat& image) const {
  return remapped(view, image, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
}

cv::Mat1b StereoGeometry::rectified_mask(const cv::Mat1b& mask) const {
  return remapped(0, mask != 0, cv::INTER_LINEAR, cv::BORDER_CONSTANT) > 127;
}

cv::Mat1f StereoGeometry::depth(const cv::Mat1f& disparity) const {
  static constexpr float infinity = std::numeric_limits<float>::infinity();
  const double product = focal_length() * baseline();
  const double shift = offset();
  cv::Mat1f metres(disparity.size());
  stereo::for_rows(metres.rows, [&](int y) {
    for (int x = 0; x < metres.cols; ++x) {
      const double parallax = disparity(y, x) + shift;
      metres(y, x) =
          parallax > 0 && parallax < infinity ? static_cast<float>(product / parallax) : infinity;
    }
  });
  return metres;
}

cv::Mat3f StereoGeometry::points(const cv::Mat1f& depth) const {
  const cv::Matx34d camera(cameras_[0].projection.data());
  cv::Mat3f points(depth.size());
  stereo::for_rows(depth.rows, [&](int y) {
    for (int x = 0; x < depth.cols; ++x) {
      const cv::Vec3d ray((x - camera(0, 2)) / camera(0, 0), (y - camera(1, 2)) / camera(1, 1), 1);
      points(y, x) = ray * depth(y, x);
    }
  });
  return points;
}

cv::Mat3b point_colours(const cv::Mat& image) {
  std::vector<cv::Mat> planes;
  if (image.depth() == CV_8U) {
    cv::split(image, planes);
    planes.resize(planes.size() < 3 ? 1 : 3);
    planes.resize(3, planes[0].clone());
  } else {
    const stereo::Pyramid stretched = stereo::pyramid_of(image);
    for (const cv::Mat1b& plane : stretched.at(1).colour) planes.push_back(plane.clone());
  }
  cv::Mat3b colours;
  cv::merge(planes, colours);
  return colours;
}

}  // namespace normprod
