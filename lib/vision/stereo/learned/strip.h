#pragma once

#include "stereo/prepare/view.h"

#include <normprod/vision/disparity_range.h>

#include <opencv2/core.hpp>

namespace normprod::stereo {

/// A node stands for this many pixels each way, and a cell for this many of a node's labels.
constexpr int node_side = 4;
constexpr int cell_labels = 4;

/// A pair as the networks take it. Label l stands for the disparity `range.max` − l.
struct Strip {
  /// The sides and the range's count are multiples of these, which the networks halve in steps.
  static constexpr int side_multiple = 32;
  static constexpr int label_multiple = 16;

  Pyramid left;
  Pyramid right;
  DisparityRange range;
  /// At the right, with no costs.
  int padded_columns = 0;

  /// Pads the views at the right and the bottom, and the range at its far end. They are
  /// mirrored there, as a repeated column would match itself at a disparity of 0.
  static Strip of(const Pyramid& left, const Pyramid& right, DisparityRange range) {
    const cv::Size given = left.at(1).size();
    const cv::Size size(cv::alignSize(given.width, side_multiple),
                        cv::alignSize(given.height, side_multiple));
    const auto pad = [spare = size - given](const cv::Mat& plane, cv::Mat& padded) {
      cv::copyMakeBorder(plane, padded, 0, spare.height, 0, spare.width, cv::BORDER_REFLECT);
    };
    range.min = range.max + 1 - static_cast<int>(cv::alignSize(range.count(), label_multiple));
    return {left.changed(size, pad), right.changed(size, pad), range, size.width - given.width};
  }

  Strip rows(cv::Range band) const {
    return {left.rows(band), right.rows(band), range, padded_columns};
  }

  cv::Size size() const { return left.at(1).size(); }
  cv::Size nodes() const { return size() / node_side; }
  int cells() const { return range.count() / cell_labels; }
};

}  // namespace normprod::stereo
