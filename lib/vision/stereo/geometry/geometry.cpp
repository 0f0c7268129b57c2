#include <normprod/vision/stereo_geometry.h>

#include "stereo/prepare/view.h"
#include "stereo/rows.h"

#include <normprod/core/require.h>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include <limits>

namespace normprod {
namespace {

cv::Matx33d matrix_of(const std::array<double, 9>& rows) { return cv::Matx33d(rows.data()); }

/// Zoomed so that every rectified pixel lies inside the raw images.
std::array<RectifiedCamera, 2> rectified_cameras(const StereoRig& rig, cv::Size size) {
  if (rig.rectified) return *rig.rectified;
  if (!rig.lenses || !rig.pose) throw std::invalid_argument("a rig needs its lenses and its pose");
  const auto& [left, right] = *rig.lenses;
  std::array<RectifiedCamera, 2> cameras;
  const auto rotation = [&](int view) { return cv::Mat1d(3, 3, cameras[view].rotation.data()); };
  const auto projection = [&](int view) {
    return cv::Mat1d(3, 4, cameras[view].projection.data());
  };
  require(left.fisheye == right.fisheye, "both lenses must be fisheyes, or neither");
  if (left.fisheye) {
    cv::fisheye::stereoRectify(
        matrix_of(left.intrinsics), left.distortion, matrix_of(right.intrinsics), right.distortion,
        size, matrix_of(rig.pose->rotation), cv::Vec3d(rig.pose->translation.data()), rotation(0),
        rotation(1), projection(0), projection(1), cv::noArray(), cv::CALIB_ZERO_DISPARITY);
    return cameras;
  }
  cv::stereoRectify(matrix_of(left.intrinsics), left.distortion, matrix_of(right.intrinsics),
                    right.distortion, size, matrix_of(rig.pose->rotation),
                    cv::Vec3d(rig.pose->translation.data()), rotation(0), rotation(1),
                    projection(0), projection(1), cv::noArray(), cv::CALIB_ZERO_DISPARITY, 0);
  return cameras;
}

}  // namespace

StereoGeometry::StereoGeometry(StereoRig rig, cv::Size image_size)
    : rig_(std::move(rig)),
      cameras_(rectified_cameras(rig_, image_size)),
      image_size_(image_size),
      rectified_size_(image_size) {
  if (const auto size = rig_.rectified_size) rectified_size_ = {(*size)[0], (*size)[1]};
  require(focal_length() > 0 && baseline() > 0,
          "the calibration's cameras cannot be rectified side by side");
}

double StereoGeometry::baseline() const {
  return rig_.metres_per_unit.value_or(1) *
         (cameras_[0].projection[3] - cameras_[1].projection[3]) / focal_length();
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
  cv::Mat1f metres(disparity.size());
  stereo::for_rows(metres.rows, [&](int y) {
    for (int x = 0; x < metres.cols; ++x) {
      const double parallax = disparity(y, x) + offset();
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
