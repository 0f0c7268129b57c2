#pragma once

#include "stereo/prepare/view.h"

#include <span>
#include <vector>

namespace normprod::stereo {

/// A division of a view into regions of like colour, by the method of Felzenszwalb and
/// Huttenlocher (2004).
class Segments {
 public:
  struct Segment {
    /// In row order.
    std::span<const cv::Point> pixels;
    cv::Vec3f colour;
    cv::Point2f centre;
    cv::Rect box;
  };

  explicit Segments(const View& view);
  Segments(const Segments&) = delete;
  Segments& operator=(const Segments&) = delete;

  const std::vector<Segment>& all() const { return segments_; }

 private:
  std::vector<cv::Point> pixels_;
  std::vector<Segment> segments_;
};

}  // namespace normprod::stereo
