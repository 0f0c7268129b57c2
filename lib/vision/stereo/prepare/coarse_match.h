#pragma once

#include "stereo/prepare/view.h"
#include "stereo/solve/banded_solve.h"

#include <opencv2/core.hpp>
#include <optional>
#include <vector>

namespace normprod::stereo {

/// A place in the left view with its disparity, in full-size pixels.
struct Match {
  cv::Point2f place;
  float disparity = 0;
};

/// A first look at a pair: both views matched at a small size, over half their width either way.
class CoarseMatch {
 public:
  /// A thorough match is larger, so as to see small objects.
  static int scale_for(cv::Size size, bool thorough);

  CoarseMatch(const Pyramid& left, const Pyramid& right, int scale, MemoryBudget budget);

  /// Holds all that was matched, with a margin. Nothing if nothing was.
  std::optional<DisparityRange> range() const;

  /// The share of the matches that lie clearly outside `range`.
  double share_outside(DisparityRange range) const;

  /// The share of the matches below 0, of those that are not close to it.
  double share_negative() const;
  double share_at_zero() const;
  double share_matched() const { return 1.0 * count(trusted_) / trusted_.total(); }

  /// About `count` matches, spread evenly, each at the place nearby with the most vertical detail.
  std::vector<Match> landmarks(int count) const;

 private:
  int count(const cv::Mat& nodes) const { return cv::countNonZero(nodes & trusted_); }

  int scale_;
  /// Borrows the left pyramid's pixels.
  cv::Mat1s grey_;
  /// In the small views' pixels.
  cv::Mat1f disparity_;
  cv::Mat1b trusted_;
};

}  // namespace normprod::stereo
