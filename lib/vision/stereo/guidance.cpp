#include "stereo/guidance.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace normprod::stereo {
namespace {

static constexpr int phases = 4;
static constexpr int pull_reach = 16;
static constexpr int pull_kinds = 6;

constexpr float pull_m = 0;
constexpr float pull_mis = 0;
constexpr float pull_occ = 1;
constexpr float pull_pm = 4;
constexpr float pull_pmis = 6;
constexpr float pull_pocc = 6;
constexpr float pull_width = 3;
constexpr float pull_dead = 0.5;
constexpr int hid_occ = 12;
constexpr float visible_tolerance = 1.5;

}  // namespace

Guidance::Guidance(const Matching& matching, int labels)
    : matching_(matching),
      least_shift_(matching.least_shift()),
      labels_(labels),
      table_size_(2 * (labels + pull_reach) + slack),
      pulls_(static_cast<std::size_t>(pull_kinds) * phases * table_size_),
      nearness_(matching.range.count() + slack) {
  const std::array<float, pull_kinds> strengths{pull_m,  pull_mis,  pull_occ,
                                                pull_pm, pull_pmis, pull_pocc};
  for (int table = 0; table < pull_kinds * phases; ++table) {
    const float centre = labels + pull_reach + static_cast<float>(table % phases) / phases;
    for (int index = 0; index < table_size_; ++index) {
      const float share =
          std::clamp((std::abs(index - centre) - pull_dead) / pull_width, 0.0F, 1.0F);
      pulls_[table * table_size_ + index] = cvRound(strengths[table / phases] * share);
    }
  }
  for (int label = 0; label < matching.range.count(); ++label) {
    nearness_[label] =
        cvRound(nearness_of(static_cast<float>(matching.side * (least_shift_ + label))));
  }
}

float Guidance::nearness_of(float disparity) const {
  return 1 + (disparity - matching_.range.min) * std::min(2.0F, 253.0F / matching_.range.count());
}

void Guidance::describe_row(int row, const std::int32_t* offsets, std::vector<Node>& nodes) const {
  const Estimate& guide = matching_.own_guide;
  const int coarser = log2_of(guide.stride / matching_.stride);
  const float* disparity = guide.disparity[row >> coarser];
  const float* plane = guide.plane.empty() ? nullptr : guide.plane[row >> coarser];
  const std::uint8_t* status = guide.status[row >> coarser];
  const int span = labels_ + 2 * pull_reach;
  for (int x = 0; x < std::ssize(nodes); ++x) {
    const int at = x >> coarser;
    const bool planar = plane != nullptr && !std::isnan(plane[at]);
    const float shift = static_cast<float>(matching_.side) *
                        (planar && status[at] == matched ? plane[at] : disparity[at]);
    const int first = offsets != nullptr ? offsets[x] : least_shift_;
    const int steps = std::clamp(cvRound((shift - first + pull_reach) * phases), 0, span * phases);
    const int table = (3 * planar + status[at]) * phases + steps % phases;
    nodes[x] = {&pulls_[table * table_size_ + span - steps / phases],
                static_cast<std::uint8_t>(status[at] == occluded ? hid_occ : 255)};
  }
}

void Guidance::visible_span(int row, std::uint8_t* least, std::uint8_t* most) const {
  const Estimate& guide = matching_.other_guide;
  const int width = matching_.other.at(1).size().width;
  const int y = row * matching_.stride / guide.stride;
  for (int node = 0; node < guide.disparity.cols; ++node) {
    const float disparity = guide.disparity(y, node);
    const bool known = guide.status(y, node) == matched;
    const std::uint8_t low =
        known ? cv::saturate_cast<std::uint8_t>(nearness_of(disparity - visible_tolerance) - 0.5F)
              : 0;
    const std::uint8_t high =
        known ? cv::saturate_cast<std::uint8_t>(nearness_of(disparity + visible_tolerance) + 0.5F)
              : 255;
    for (int x = node * guide.stride; x < std::min(width, (node + 1) * guide.stride); ++x) {
      least[x] = low;
      most[x] = high;
    }
  }
}

}  // namespace normprod::stereo
