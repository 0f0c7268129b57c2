#include "denoise/fill.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "denoise/planes.h"

namespace normprod::denoising {
namespace {

/// Sweeps of Jacobi's method at each scale, towards a harmonic surface.
constexpr int relaxations = 4;

cv::Mat1f resized(const cv::Mat1f& plane, cv::Size size, int interpolation) {
  cv::Mat1f result;
  cv::resize(plane, result, size, 0, 0, interpolation);
  return result;
}

/// `sum` is the samples times their trust.
cv::Mat1f fill_from_coarser(const cv::Mat1f& sum, const cv::Mat1f& trust) {
  const cv::Size size = sum.size();
  const auto own = [&](int y, int x) { return trust(y, x) > 0 ? sum(y, x) / trust(y, x) : 0; };
  if (size.area() == 1 || cv::countNonZero(trust) == size.area()) return plane_of(size, own);

  const cv::Size half((size.width + 1) / 2, (size.height + 1) / 2);
  const cv::Mat1f coarse = resized(
      fill_from_coarser(resized(sum, half, cv::INTER_AREA), resized(trust, half, cv::INTER_AREA)),
      size, cv::INTER_LINEAR);
  cv::Mat1f filled =
      plane_of(size, [&](int y, int x) { return trust(y, x) > 0 ? own(y, x) : coarse(y, x); });
  for (int sweep = 0; sweep < relaxations; ++sweep) {
    filled = plane_of(size, [&](int y, int x) {
      if (trust(y, x) > 0) return filled(y, x);
      return (filled(std::max(y - 1, 0), x) + filled(std::min(y + 1, size.height - 1), x) +
              filled(y, std::max(x - 1, 0)) + filled(y, std::min(x + 1, size.width - 1))) /
             4;
    });
  }
  return filled;
}

}  // namespace

cv::Mat1f presence(const cv::Mat1f& plane) {
  return plane_of(plane.size(),
                  [&](int y, int x) { return std::isnan(plane(y, x)) ? 0.0F : 1.0F; });
}

cv::Mat1f fill_smoothly(const cv::Mat1f& plane, const cv::Mat1f& trust) {
  const cv::Mat1f sum = plane_of(
      plane.size(), [&](int y, int x) { return trust(y, x) > 0 ? trust(y, x) * plane(y, x) : 0; });
  return fill_from_coarser(sum, trust);
}

}  // namespace normprod::denoising
