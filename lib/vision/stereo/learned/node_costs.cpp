#include "stereo/learned/node_costs.h"

#include "stereo/rows.h"

#include <opencv2/imgproc.hpp>

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/learned/node_costs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stereo/cost/descriptor-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace {

/// What is compared of one row of one view.
struct Row {
  Row(const View& view, const cv::Mat1s& blurred) : fine(view.grey), wide(blurred), colour(view) {}

  void describe(int y) {
    fine.describe(y);
    wide.describe(y);
    colour.describe(y);
  }

  DescriptorRow<> fine;
  DescriptorRow<3> wide;
  ColourRow colour;
};

/// Sums the costs over each node's pixels in one row, into [node][kind][label]. Vectors run across
/// the labels, and the last may overlap the one before.
template <int most_lanes>
HWY_FLATTEN void sum_row(const Strip& strip, const Row& own, const Row& other, int y,
                         std::uint8_t* HWY_RESTRICT out) {
  const hn::CappedTag<std::uint8_t, most_lanes> d;
  const std::array fine{own.fine.planes(), other.fine.planes()};
  const std::array wide{own.wide.planes(), other.wide.planes()};
  const std::array colour{own.colour.planes(), other.colour.planes()};
  const int lanes = static_cast<int>(hn::Lanes(d));
  const int labels = strip.range.count();
  const int least_shift = -strip.range.max;
  // Neighbours in a blurred image tell little more, so one pixel of each row and column will do.
  const int sampled = std::array{1, 3, 0, 2}[y % node_side];
  for (int left = 0, width = strip.size().width; left < width; left += node_side) {
    for (int next = 0; next < labels; next += lanes) {
      const int label = std::min(next, labels - lanes);
      const int shift = least_shift + label;
      auto census = hn::Zero(d);
      auto gradients = hn::Zero(d);
      auto colours = hn::Zero(d);
      for (int x = left; x < left + node_side; ++x) {
        census = hn::Add(census, census_distance(d, Pixel{fine[0].at(x)}, fine[1].at(x + shift)));
        gradients =
            hn::Add(gradients, gradient_distance(d, Pixel{fine[0].at(x)}, fine[1].at(x + shift)));
        colours =
            hn::Add(colours, colour_distance(d, Pixel{colour[0].at(x)}, colour[1].at(x + shift)));
      }
      const auto blurred =
          census_distance(d, Pixel{wide[0].at(left + sampled)}, wide[1].at(left + sampled + shift));
      const auto twice = hn::Add(blurred, blurred);
      hn::StoreU(census, d, out + label);
      hn::StoreU(hn::Add(twice, twice), d, out + labels + label);
      hn::StoreU(gradients, d, out + 2 * labels + label);
      hn::StoreU(colours, d, out + 3 * labels + label);
    }
    out += NodeCosts::kinds * labels;
  }
}

/// Takes the mean of a node's four rows of sums, which lie `pitch` apart.
void finish_node(std::uint8_t* sums, std::size_t pitch, int labels, std::size_t node,
                 NodeCosts& costs) {
  const hn::CappedTag<std::uint8_t, Strip::label_multiple> d;
  std::uint8_t* means = sums;
  std::uint8_t* cells = &costs.cells[node * NodeCosts::kinds * labels];
  std::uint8_t* blended = &costs.blended[node * labels];
  for (int k = 0; k < NodeCosts::kinds * labels; k += static_cast<int>(hn::Lanes(d))) {
    const auto row = [&](int y) { return hn::LoadU(d, sums + y * pitch + k); };
    hn::StoreU(hn::AverageRound(hn::AverageRound(row(0), row(1)), hn::AverageRound(row(2), row(3))),
               d, means + k);
  }
  for (int label = 0; label < labels; label += static_cast<int>(hn::Lanes(d))) {
    const auto kind = [&](int k) { return hn::LoadU(d, means + k * labels + label); };
    hn::StoreU(hn::AverageRound(kind(0), hn::Add(kind(2), hn::ShiftRight<1>(kind(1)))), d,
               blended + label);
  }
  for (int kind = 0; kind < NodeCosts::kinds; ++kind, means += labels) {
    for (int label = 0; label < labels; label += cell_labels) {
      std::memcpy(cells + label * NodeCosts::kinds + kind * cell_labels, means + label,
                  cell_labels);
    }
    const hn::CappedTag<std::int32_t, Strip::label_multiple> wide;
    const hn::Rebind<std::uint8_t, decltype(wide)> narrow;
    auto sum = hn::Zero(wide);
    auto least = hn::Set(wide, 255);
    for (int label = 0; label < labels; label += static_cast<int>(hn::Lanes(wide))) {
      const auto cost = hn::PromoteTo(wide, hn::LoadU(narrow, means + label));
      sum = hn::Add(sum, cost);
      least = hn::Min(least, cost);
    }
    costs.summaries[node].mean[kind] = hn::GetLane(hn::SumOfLanes(wide, sum)) / labels;
    costs.summaries[node].least[kind] = hn::GetLane(hn::MinOfLanes(wide, least));
  }
}

void pool_rows(const Strip& strip, const BothViews<cv::Mat1s>& blurred, cv::Range rows,
               NodeCosts& costs) {
  Row own(strip.left.at(1), blurred.left);
  Row other(strip.right.at(1), blurred.right);
  const int width = strip.nodes().width;
  const int labels = strip.range.count();
  const std::size_t pitch = static_cast<std::size_t>(width) * NodeCosts::kinds * labels;
  Buffer<std::uint8_t> sums(node_side * pitch);
  for (int row = rows.start; row < rows.end; ++row) {
    for (int y = row * node_side; y < (row + 1) * node_side; ++y) {
      own.describe(y);
      other.describe(y);
      std::uint8_t* out = &sums[y % node_side * pitch];
      const auto sum = labels >= max_lanes ? sum_row<max_lanes> : sum_row<Strip::label_multiple>;
      sum(strip, own, other, y, out);
    }
    for (int x = 0; x < width; ++x) {
      finish_node(&sums[x * NodeCosts::kinds * labels], pitch, labels,
                  static_cast<std::size_t>(row) * width + x, costs);
    }
  }
}

}  // namespace
}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::stereo {

HWY_EXPORT(pool_rows);

NodeCosts pool_costs(const Strip& strip) {
  BothViews<cv::Mat1s> blurred;
  for_both_sides([&](Side side) {
    cv::blur((side == left_side ? strip.left : strip.right).at(1).grey, blurred[side], {5, 5});
  });
  const std::size_t nodes = strip.nodes().area();
  const std::size_t count = nodes * strip.range.count();
  NodeCosts costs{Buffer<std::uint8_t>(count * NodeCosts::kinds), Buffer<std::uint8_t>(count),
                  Buffer<NodeCosts::Summary>(nodes)};
  for_bands(strip.nodes().height, [&](int first, int end) {
    HWY_DYNAMIC_DISPATCH(pool_rows)(strip, blurred, {first, end}, costs);
  });
  return costs;
}

}  // namespace normprod::stereo
#endif
