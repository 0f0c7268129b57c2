#include "denoise/noise/drawings.h"

#include <algorithm>
#include <cmath>

namespace normprod::denoising {
namespace {

/// Squares of four samples vote: exactly flat ones for a drawing, and nearly flat ones twice
/// against, as a noisy JPEG has both.
constexpr float nearly_flat = 1.0F / 32;
constexpr float least_mean_vote = 0.1F;
/// The share of a cell's squares that must be neither.
constexpr float least_strokes = 0.03F;
constexpr float remaining_doubt = 0.01F;

}  // namespace

void clear_drawn_cells(const Observation& seen, Cells& cells) {
  const cv::Mat1f& plane = seen.samples[seen.samples.size() / 2];
  const cv::Size area(std::min(cells.size.width * Cell::side, plane.cols - 1),
                      std::min(cells.size.height * Cell::side, plane.rows - 1));
  const cv::Mat1f spreads = plane_of(area, [&](int y, int x) {
    const float own = plane(y, x);
    return std::abs(plane(y, x + 1) - own) + std::abs(plane(y + 1, x) - own) +
           std::abs(plane(y + 1, x + 1) - own);
  });
  const auto shares_up_to = [&](float most) {
    return resized(
        plane_of(area, [&](int y, int x) { return spreads(y, x) <= most ? 1.0F : 0.0F; }),
        cells.size);
  };
  const cv::Mat1f flat = shares_up_to(0);
  const cv::Mat1f calm = shares_up_to(nearly_flat * seen.range.span());
  for (int k = 0; k < cells.size.area(); ++k) {
    if (1 - calm(k) < least_strokes || flat(k) - 2 * (calm(k) - flat(k)) < least_mean_vote)
      continue;
    cells.all[k].gaussian *= remaining_doubt;
    cells.all[k].correlated *= remaining_doubt;
  }
}

}  // namespace normprod::denoising
