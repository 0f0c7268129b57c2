#include "denoise/fill.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "denoise/samples.h"

namespace normprod::denoising {
namespace {

/// Sweeps of Jacobi's method at each scale, towards a harmonic surface.
constexpr int relaxations = 4;

/// `sum` is the samples times their trust.
cv::Mat1f fill_from_coarser(const cv::Mat1f& sum, const cv::Mat1f& trust) {
  const cv::Size size = sum.size();
  const auto own = [&](int y, int x) { return trust(y, x) > 0 ? sum(y, x) / trust(y, x) : 0; };
  if (size.area() == 1 || cv::countNonZero(trust) == size.area()) return plane_of(size, own);

  const cv::Size half((size.width + 1) / 2, (size.height + 1) / 2);
  const cv::Mat1f coarse =
      resized(fill_from_coarser(resized(sum, half), resized(trust, half)), size);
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

Planes filled_overview(const cv::Mat& image, const cv::Mat& mask) {
  constexpr int shrinking = 8;
  const cv::Size size((image.cols - 1) / shrinking + 1, (image.rows - 1) / shrinking + 1);
  cv::Mat small;
  cv::Mat small_mask;
  cv::resize(image, small, size, 0, 0, cv::INTER_NEAREST);
  if (!mask.empty()) cv::resize(mask, small_mask, size, 0, 0, cv::INTER_NEAREST);
  const Planes samples = read_samples(small, small_mask, {{}, size});
  return planes_of(samples.size(),
                   [&](std::size_t c) { return fill_smoothly(samples[c], presence(samples[c])); });
}

void anchor_holes(Planes samples, cv::Rect area, cv::Size image, const Planes& overview) {
  const cv::Size small = overview[0].size();
  const auto anchor = [&](cv::Rect edge) {
    for (int k = 0; k < edge.area(); ++k) {
      const cv::Point at = edge.tl() + cv::Point(k % edge.width, k / edge.width);
      const cv::Point source(std::int64_t{area.x + at.x} * small.width / image.width,
                             std::int64_t{area.y + at.y} * small.height / image.height);
      for (std::size_t c = 0; c < samples.size(); ++c) {
        if (std::isnan(samples[c](at))) samples[c](at) = overview[c](source);
      }
    }
  };
  if (area.x > 0) anchor({0, 0, 1, area.height});
  if (area.y > 0) anchor({0, 0, area.width, 1});
  if (area.br().x < image.width) anchor({area.width - 1, 0, 1, area.height});
  if (area.br().y < image.height) anchor({0, area.height - 1, area.width, 1});
}

}  // namespace normprod::denoising
