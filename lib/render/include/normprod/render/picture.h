#pragma once

#include <opencv2/core/mat.hpp>

#include <string>
#include <vector>

namespace normprod {

enum class Look {
  photo,     ///< Grey, BGR or BGRA of any depth, shown as it is.
  quantity,  ///< One channel of any depth, through a colour map. Not finite means no value.
  classes,   ///< One channel of labels that have no order.
};

/// An image with what it means. It carries values; colours are the renderer's business.
struct Picture {
  std::string title;  ///< "Disparity".
  cv::Mat values;
  Look look = Look::photo;
  std::string unit;  ///< "px", or none.
  /// For a newcomer, in whole sentences.
  std::string meaning;
};

/// What a page or sheet shows of one run.
struct Pictures {
  /// The same for every run of a job.
  std::vector<Picture> inputs;
  Picture result;
  /// A quantity, larger where the beliefs are less sure. May be empty.
  Picture uncertainty;
  /// Shaped like the result, and not finite where unknown. May be empty.
  cv::Mat truth;
  /// Two results differ at a pixel when they lie further apart than this.
  double tolerance = 0;
};

/// Of the pixels where `reference` has a value: those where `values` has none, or lies further than
/// `tolerance` from it in some colour. The two have one size, and the same colours.
double percent_apart(const cv::Mat& values, const cv::Mat& reference, double tolerance);

/// " by over 2 px", or nothing where any difference between such pictures is more.
std::string by_over(double tolerance, const Picture& picture);

/// An 8-bit BGR image of the picture at full size, with a legend below it.
cv::Mat with_legend(const Picture& picture);

}  // namespace normprod
