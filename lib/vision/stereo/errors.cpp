#include <normprod/vision/disparity_errors.h>

#include <opencv2/core.hpp>

#include <limits>

namespace normprod {

DisparityErrors disparity_errors(const cv::Mat1f& disparity, const cv::Mat1f& truth) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const double known = cv::countNonZero(cv::abs(truth) < infinity);
  const cv::Mat error = cv::abs(disparity - truth);
  const cv::Mat present = error < infinity;
  const auto bad = [&](double pixels) {
    return 100 * (known - cv::countNonZero(error <= pixels)) / known;
  };
  return {bad(1), bad(2), cv::norm(error, cv::NORM_L1, present) / cv::countNonZero(present)};
}

}  // namespace normprod
