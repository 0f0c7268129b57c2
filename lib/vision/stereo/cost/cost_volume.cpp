#include "stereo/cost/cost_volume.h"

#include "stereo/rows.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/cost/cost_volume.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stereo/cost/descriptor-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace {

/// Builds the costs of one row of nodes after another. Vectors run across a node's shifts, and
/// each node's last vector spills into the next node, which then overwrites it.
class CostRows {
 public:
  explicit CostRows(const Matching& matching)
      : matching_(matching),
        shifts_(matching.range.count()),
        nodes_(matching.nodes().width),
        costs_(static_cast<std::size_t>(nodes_) * shifts_ + 2 * max_lanes),
        spare_(matching.zero_least_cost ? costs_.size() : 0) {
    for (int row = 0; row < matching.stride; ++row) {
      own_.emplace_back(matching.own.at(1).grey);
      other_.emplace_back(matching.other.at(1).grey);
    }
  }

  void build(int row, std::uint8_t* out) {
    for (int k = 0; k < matching_.stride; ++k) {
      const int y = std::min(row * matching_.stride + k, matching_.own.at(1).grey.rows - 1);
      own_[k].describe(y);
      other_[k].describe(y);
    }
    match(hn::CappedTag<std::uint8_t, max_lanes>());
    if (matching_.zero_least_cost) subtract_least(hn::CappedTag<std::int16_t, max_lanes>());
    std::copy_n(costs_.data(), static_cast<std::size_t>(nodes_) * shifts_, out);
  }

 private:
  /// It works on local copies, which the stores of bytes cannot alias.
  template <class D>
  HWY_FLATTEN void match(D d) {
    const std::array own{own_.front().planes(), own_.back().planes()};
    const std::array other{other_.front().planes(), other_.back().planes()};
    const int stride = matching_.stride;
    const int shifts = shifts_;
    const int least_shift = matching_.least_shift();
    std::uint8_t* out = costs_.data();
    for (int x = 0, end = nodes_ * stride; x < end; x += stride, out += shifts) {
      for (int label = 0; label < shifts; label += static_cast<int>(hn::Lanes(d))) {
        const auto sample = [&](int row, int column) {
          return distances(d, Pixel{own[row].at(x + column)},
                           other[row].at(x + column + least_shift + label));
        };
        auto cost = sample(0, 0);
        if (stride > 1) {
          cost = hn::AverageRound(hn::AverageRound(cost, sample(0, 1)),
                                  hn::AverageRound(sample(1, 0), sample(1, 1)));
        }
        hn::StoreU(cost, d, out + label);
      }
    }
  }

  /// Highway 1.0 finds the least of 16-bit lanes, but not of bytes.
  template <class D>
  void subtract_least(D d) {
    const hn::Rebind<std::uint8_t, D> bytes;
    const int lanes = static_cast<int>(hn::Lanes(d));
    const int shifts = shifts_;
    const int last = (shifts - 1) / lanes * lanes;
    const auto beyond = hn::IfThenZeroElse(hn::FirstN(d, shifts - last), hn::Set(d, 255));
    const std::uint8_t* in = costs_.data();
    std::uint8_t* out = spare_.data();
    for (int node = nodes_; node > 0; --node, in += shifts, out += shifts) {
      const auto load = [&](int label) { return hn::PromoteTo(d, hn::LoadU(bytes, in + label)); };
      auto least = hn::Or(load(last), beyond);
      for (int label = 0; label < last; label += lanes) least = hn::Min(least, load(label));
      least = hn::MinOfLanes(d, least);
      for (int label = 0; label <= last; label += lanes) {
        hn::StoreU(hn::DemoteTo(bytes, hn::Sub(load(label), least)), bytes, out + label);
      }
    }
    costs_.swap(spare_);
  }

  const Matching& matching_;
  int shifts_;
  int nodes_;
  std::vector<DescriptorRow<>> own_;
  std::vector<DescriptorRow<>> other_;
  std::vector<std::uint8_t> costs_;
  std::vector<std::uint8_t> spare_;
};

}  // namespace

void fill_cost_rows(const Matching& matching, cv::Range rows, std::size_t pitch,
                    std::uint8_t* costs) {
  CostRows builder(matching);
  for (int y = rows.start; y < rows.end; ++y, costs += pitch) builder.build(y, costs);
}

}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::stereo {

HWY_EXPORT(fill_cost_rows);

Buffer<std::uint8_t> matching_costs(const Matching& matching, cv::Range rows) {
  const std::size_t pitch =
      static_cast<std::size_t>(matching.nodes().width) * matching.range.count();
  Buffer<std::uint8_t> costs(rows.size() * pitch);
  const auto fill = HWY_DYNAMIC_DISPATCH(fill_cost_rows);
  for_bands(rows.size(), [&](int first, int end) {
    fill(matching, cv::Range(first, end) + rows.start, pitch, &costs[first * pitch]);
  });
  return costs;
}

}  // namespace normprod::stereo
#endif
