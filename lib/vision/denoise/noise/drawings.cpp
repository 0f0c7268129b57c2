#include "denoise/noise/drawings.h"

#include <algorithm>
#include <cmath>

namespace normprod::denoising {
namespace {

/// Squares of four samples vote: exactly flat ones for a drawing, and nearly flat ones twice
/// against, as a noisy JPEG has both.
constexpr float nearly_flat = 1.0F / 32;
constexpr float least_mean_vote = 0.1F;
constexpr float remaining_doubt = 0.01F;

}  // namespace

void clear_drawn_cells(const Observation& seen, Cells& cells) {
  const cv::Mat1f& plane = seen.samples[seen.samples.size() / 2];
  const cv::Size area(std::min(cells.size.width * Cell::side, plane.cols - 1),
                      std::min(cells.size.height * Cell::side, plane.rows - 1));
  const float limit = nearly_flat * seen.range.span();
  const cv::Mat1f votes = resized(plane_of(area,
                                           [&](int y, int x) {
                                             const float own = plane(y, x);
                                             const float spread =
                                                 std::abs(plane(y, x + 1) - own) +
                                                 std::abs(plane(y + 1, x) - own) +
                                                 std::abs(plane(y + 1, x + 1) - own);
                                             return 3 * static_cast<float>(spread == 0) -
                                                    2 * static_cast<float>(spread < limit);
                                           }),
                                  cells.size);
  for (int k = 0; k < cells.size.area(); ++k) {
    if (votes(k) < least_mean_vote) continue;
    cells.all[k].gaussian *= remaining_doubt;
    cells.all[k].correlated *= remaining_doubt;
  }
}

}  // namespace normprod::denoising
