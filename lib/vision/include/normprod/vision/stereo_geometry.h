#pragma once

#include <normprod/model/stereo_rig.h>

#include <opencv2/core/mat.hpp>

namespace normprod {

/// What a rig's calibration does to its images, and to their disparities.
class StereoGeometry {
 public:
  /// For images of this size. A rig with no unit is taken to be in metres.
  StereoGeometry(StereoRig rig, cv::Size image_size);

  /// False where the images are rectified already.
  bool rectifies() const { return rig_.lenses.has_value(); }
  void take_images_as_rectified() { rig_.lenses.reset(); }

  /// Of the rectified images.
  cv::Size size() const { return rectifies() ? rectified_size_ : image_size_; }

  /// The left (0) or right (1) image after rectification, which repeats its border where the raw
  /// image does not reach.
  cv::Mat rectified(int view, const cv::Mat& image) const;

  /// A mask of the left image after rectification: zero also where the raw image does not reach.
  cv::Mat1b rectified_mask(const cv::Mat1b& mask) const;

  /// Focal length × baseline / (disparity + offset), in metres. It is infinite where the disparity
  /// is, or where that lies at or past the horizon.
  cv::Mat1f depth(const cv::Mat1f& disparity) const;

  /// In the rectified left camera's frame: x right, y down, z forward.
  cv::Mat3f points(const cv::Mat1f& depth) const;

  /// In pixels.
  double focal_length() const { return cameras_[0].projection[0]; }
  /// In metres.
  double baseline() const;
  /// The right principal point's x less the left one's.
  double offset() const { return cameras_[1].projection[2] - cameras_[0].projection[2]; }

 private:
  cv::Mat remapped(int view, const cv::Mat& image, int interpolation, int border) const;

  StereoRig rig_;
  std::array<RectifiedCamera, 2> cameras_;
  cv::Size image_size_;
  cv::Size rectified_size_;
};

/// Eight-bit BGR, for a point cloud. Deeper images are stretched to fill the range.
cv::Mat3b point_colours(const cv::Mat& image);

}  // namespace normprod
