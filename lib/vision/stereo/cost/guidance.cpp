#include "stereo/cost/guidance.h"

#include <algorithm>
#include <cmath>

namespace normprod::stereo {
namespace {

/// The pull towards a plane is nothing within half a pixel of it, and this from `pull_reach` on.
constexpr float full_pull = 5;
constexpr int pull_reach = 4;
/// The pull has a table for each of these fractions of a pixel, and one of zeros.
constexpr int phases = 4;
/// About the cost of a fair match.
constexpr int occlusion_cost = 12;
/// In pixels: how far two views of one surface may disagree.
constexpr float visible_tolerance = 1.5;

}  // namespace

Guidance::Guidance(const Matching& matching, int labels)
    : matching_(matching),
      span_(labels + 2 * pull_reach),
      table_size_(span_ + labels + slack),
      pulls_(static_cast<std::size_t>(phases + 1) * table_size_),
      nearness_scale_(std::min(2.0F, 253.0F / matching.range.count())),
      nearness_(matching.range.count() + slack) {
  for (int phase = 0; phase < phases; ++phase) {
    const float centre = labels + pull_reach + static_cast<float>(phase) / phases;
    for (int index = 0; index < table_size_; ++index) {
      const float share = (std::abs(index - centre) - 0.5F) / (pull_reach - 0.5F);
      pulls_[phase * table_size_ + index] = cvRound(full_pull * std::clamp(share, 0.0F, 1.0F));
    }
  }
  for (int label = 0; label < matching.range.count(); ++label) {
    nearness_[label] = nearness_of(matching.side * (matching.least_shift() + label));
  }
}

std::uint8_t Guidance::nearness_of(float disparity) const {
  return cv::saturate_cast<std::uint8_t>(1 + (disparity - matching_.range.min) * nearness_scale_);
}

void Guidance::describe_row(int row, const std::int32_t* offsets, std::vector<Node>& nodes) const {
  const Estimate& guide = matching_.own_guide;
  const int coarser = log2_of(guide.stride / matching_.stride);
  const float* disparity = guide.disparity[row >> coarser];
  const float* plane = guide.plane.empty() ? nullptr : guide.plane[row >> coarser];
  const std::uint8_t* status = guide.status[row >> coarser];
  const auto side = static_cast<float>(matching_.side);
  const int least_shift = matching_.least_shift();
  for (int x = 0; x < std::ssize(nodes); ++x) {
    const int at = x >> coarser;
    int pull = phases * table_size_;
    if (plane != nullptr && !std::isnan(plane[at])) {
      // Where nothing matched, the guide holds the plane only if the background allows it.
      const float shift = side * (status[at] == matched ? plane[at] : disparity[at]);
      const int first = offsets != nullptr ? offsets[x] : least_shift;
      const unsigned steps =
          std::clamp(cvRound((shift - first + pull_reach) * phases), 0, span_ * phases);
      pull = steps % phases * table_size_ + span_ - steps / phases;
    }
    nodes[x] = {&pulls_[pull],
                static_cast<std::uint8_t>(status[at] == occluded ? occlusion_cost : 255)};
  }
}

void Guidance::visible_span(int row, std::uint8_t* least, std::uint8_t* most) const {
  const Estimate& guide = matching_.other_guide;
  const int stride = guide.stride;
  const int width = matching_.other.at(1).size().width;
  const float* disparity = guide.disparity[row * matching_.stride / stride];
  const std::uint8_t* status = guide.status[row * matching_.stride / stride];
  for (int x = 0; x < width; x += stride, ++disparity, ++status) {
    const bool known = *status == matched;
    const std::uint8_t low = known ? nearness_of(*disparity - visible_tolerance) : 0;
    const std::uint8_t high = known ? nearness_of(*disparity + visible_tolerance) : 255;
    const int count = std::min(stride, width - x);
    for (int column = x; column < x + count; ++column) {
      least[column] = low;
      most[column] = high;
    }
  }
}

}  // namespace normprod::stereo
