#include <normprod/render/picture.h>

#include "colour_scale.h"

#include <fmt/core.h>

#include <cmath>

namespace normprod {

double percent_apart(const cv::Mat& values, const cv::Mat& reference, double tolerance) {
  const auto floats = [](const cv::Mat& image, int y) {
    cv::Mat row;
    without_alpha(image.row(y)).convertTo(row, CV_32F);
    return row;
  };
  double known = 0;
  double apart = 0;
  for (int y = 0; y < reference.rows; ++y) {
    const cv::Mat ours = floats(values, y);
    const cv::Mat theirs = floats(reference, y);
    for (int x = 0; x < theirs.cols; ++x) {
      if (!std::isfinite(*theirs.ptr<float>(0, x))) continue;
      bool near = true;
      for (int c = 0; c < ours.channels(); ++c) {
        near &= std::abs(ours.ptr<float>(0, x)[c] - theirs.ptr<float>(0, x)[c]) <= tolerance;
      }
      known += 1;
      apart += near ? 0 : 1;
    }
  }
  return known > 0 ? 100 * apart / known : 0;
}

std::string by_over(double tolerance, const Picture& picture) {
  if (tolerance == 0 || (picture.values.depth() <= CV_32S && tolerance < 1)) return "";
  const std::string unit = picture.look == Look::photo ? "levels" : picture.unit;
  return fmt::format(" by over {:g}{}{}", tolerance, unit.empty() ? "" : " ", unit);
}

}  // namespace normprod
