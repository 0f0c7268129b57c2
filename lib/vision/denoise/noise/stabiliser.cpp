#include "denoise/noise/stabiliser.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace normprod::denoising {
namespace {

/// How far clipping moves the mean of unit noise whose centre lies `inside` from the limit.
double clipping_shift(double inside) {
  return std::exp(-inside * inside / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2 -
         inside * std::erfc(inside / std::numbers::sqrt2) / 2;
}

}  // namespace

double Polyline::operator()(double at) const {
  if (x.size() == 1) return y[0];
  at = std::clamp(at, x.front(), x.back());
  // A bisection without branches, which noisy samples would mispredict.
  std::size_t first = 0;
  for (std::size_t count = x.size() - 1; count > 1; count -= count / 2) {
    first += x[first + count / 2] <= at ? count / 2 : 0;
  }
  return y[first] + (y[first + 1] - y[first]) * (at - x[first]) / (x[first + 1] - x[first]);
}

Stabiliser::Stabiliser(const Polyline& variance, ValueRange range, Clipping clipping)
    : variance_(variance) {
  const auto sigma = [&](double level) { return std::sqrt(variance(level)); };
  const double span = double{range.high} - range.low;
  forward_ = {{range.low}, {0}};
  // The points lie close near both ends, where clipping and photon noise bend the maps.
  for (double level = 0; level < span;) {
    const double stride =
        std::max(sigma(range.low + level) / 4, std::min(level, span - level) / 16);
    const double next = level + 1.5 * stride < span ? level + stride : span;
    forward_.x.push_back(range.low + next);
    forward_.y.push_back(forward_.y.back() +
                         (next - level) / sigma(range.low + (level + next) / 2));
    level = next;
  }

  for (std::size_t k = 0; k < forward_.x.size(); ++k) {
    const double level = forward_.x[k];
    const double stabilised = forward_.y[k];
    // To second order, curvature lowers the mean by σ′/2. At the least level there is no lower one.
    const double step = sigma(level);
    const double bend = (sigma(level + step) - sigma(level - step)) / (4 * step);
    double mean = stabilised - std::clamp(bend, -0.3 * stabilised, 0.3 * stabilised);
    if (clipping.low) mean += clipping_shift(stabilised);
    if (clipping.high) mean -= clipping_shift(forward_.y.back() - stabilised);
    if (k > 0 && mean <= inverse_.x.back()) continue;
    inverse_.x.push_back(mean);
    inverse_.y.push_back(std::min<double>(level, range.high));
  }
}

cv::Mat1f Stabiliser::forward(const cv::Mat1f& plane) const {
  return plane_of(plane.size(), [&](int y, int x) { return forward_(plane(y, x)); });
}

cv::Mat1f Stabiliser::unbiased_inverse(const cv::Mat1f& plane) const {
  return plane_of(plane.size(), [&](int y, int x) { return inverse_(plane(y, x)); });
}

}  // namespace normprod::denoising
