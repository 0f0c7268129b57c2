#include "stereo/cost/contrast.h"

#include "stereo/rows.h"

#include <algorithm>

namespace normprod::stereo {
namespace {

/// An edge's weight falls as a square from `flat` to `weakest`, which it reaches at `contrast`.
struct EdgeRule {
  std::uint8_t flat;
  std::uint8_t weakest;
  std::uint8_t contrast;
};

/// A coarser node's cost is a mean over more pixels, so its edges weigh less.
EdgeRule edge_rule(int stride) {
  if (stride == 1) return {20, 4, 24};
  return stride == 2 ? EdgeRule{9, 2, 26} : EdgeRule{5, 1, 26};
}

void weigh(const std::vector<std::uint8_t>& contrasts, EdgeRule rule, std::uint8_t* weights) {
  const auto gain = static_cast<std::uint16_t>(65536 * (rule.flat - rule.weakest + 0.5) /
                                               (rule.contrast * rule.contrast));
  std::ranges::transform(contrasts, weights, [=](std::uint8_t contrast) {
    const std::uint16_t likeness = rule.contrast - std::min(contrast, rule.contrast);
    const std::uint16_t squared = likeness * likeness;
    return rule.weakest + (static_cast<std::uint32_t>(squared) * gain >> 16);
  });
}

}  // namespace

Buffer<std::uint8_t> contrast_weights(const Pyramid& pyramid, int stride, cv::Range rows) {
  const View& view = pyramid.at(stride);
  const std::size_t width = view.size().width;
  const std::size_t nodes = width * rows.size();
  Buffer<std::uint8_t> weights(2 * nodes);
  for_bands(rows.size(), [&](int first, int end) {
    ContrastRow contrasts(view);
    for (int row = first; row < end; ++row) {
      contrasts.describe(rows.start + row);
      weigh(contrasts.across, edge_rule(stride), &weights[row * width]);
      weigh(contrasts.down, edge_rule(stride), &weights[nodes + row * width]);
    }
  });
  return weights;
}

}  // namespace normprod::stereo
