#pragma once

#include <normprod/model/stereo_rig.h>

#include <opencv2/core/mat.hpp>

namespace normprod {

/// The same spots of a scene, in the first image and in the second.
using TiePoints = std::array<std::vector<cv::Point2f>, 2>;

/// Some hundreds, found with no calibration, so that they can test one. The images are of one size.
TiePoints find_tie_points(const cv::Mat& first, const cv::Mat& second);

/// Where the second camera stands, as seen from the first.
enum class Direction { right, left, below, above };

/// Mirrors or transposes an image, so that the second camera stands to the right, as matching
/// needs.
cv::Mat turned_for_matching(const cv::Mat& image, Direction second_camera);
cv::Mat turned_back(const cv::Mat& image, Direction second_camera);

/// What a rig's calibration does to its images, and to their disparities. A disparity is how far a
/// point moves against the `direction` from the first view to the second.
class StereoGeometry {
 public:
  /// For images of this size. A rig with no unit is taken to be in metres.
  StereoGeometry(StereoRig rig, cv::Size image_size);

  /// False where the images are rectified already.
  bool rectifies() const { return rig_.lenses.has_value(); }
  /// Throws unless the rig has `rectified`: the focal length was the choice of whoever rectified.
  void take_images_as_rectified();
  /// Takes the first image to be the second camera's, and the second the first's.
  void exchange_cameras();

  /// Of the rectified images.
  cv::Size size() const { return rectifies() ? rectified_size_ : image_size_; }

  /// The first (0) or second (1) image after rectification, which repeats its border where the raw
  /// image does not reach.
  cv::Mat rectified(int view, const cv::Mat& image) const;

  /// A mask of the first image after rectification: zero also where the raw image does not reach.
  cv::Mat1b rectified_mask(const cv::Mat1b& mask) const;

  /// The share of the points that the rig explains to within `tolerance` pixels: they lie on one
  /// epipolar line, and not behind the cameras.
  double share_explained(const TiePoints& points, double tolerance) const;

  /// Focal length × baseline / (disparity + offset), in metres. It is infinite where the disparity
  /// is, or where that lies at or past the horizon.
  cv::Mat1f depth(const cv::Mat1f& disparity) const;

  /// In the rectified first camera's frame: x right, y down, z forward.
  cv::Mat3f points(const cv::Mat1f& depth) const;

  const std::array<RectifiedCamera, 2>& cameras() const { return cameras_; }
  Direction direction() const;
  /// In pixels, along the baseline.
  double focal_length() const;
  /// In metres.
  double baseline() const;
  /// How much further along the baseline the second principal point lies than the first.
  double offset() const;

 private:
  /// Of the second camera from the first, in the rig's unit.
  cv::Vec2d position() const;
  /// The unit vector of the direction.
  cv::Vec2d axis() const;
  cv::Mat remapped(int view, const cv::Mat& image, int interpolation, int border) const;
  std::vector<cv::Point2f> rectified(int view, std::vector<cv::Point2f> points) const;

  StereoRig rig_;
  std::array<RectifiedCamera, 2> cameras_;
  cv::Size image_size_;
  cv::Size rectified_size_;
};

/// Eight-bit BGR, for a point cloud. Deeper images are stretched to fill the range.
cv::Mat3b point_colours(const cv::Mat& image);

}  // namespace normprod
