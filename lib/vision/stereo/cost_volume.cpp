#include "stereo/cost_volume.h"

#include "stereo/guidance.h"
#include "stereo/rows.h"

#include <algorithm>
#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/cost_volume.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stereo/descriptor-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace {

constexpr int hiding_cost = 6;

/// Builds the costs of one row of nodes after another. Vectors run across a node's labels.
class CostRows {
 public:
  CostRows(const Matching& matching, const Guidance* guidance, const GridMrf& model)
      : matching_(matching),
        guidance_(guidance),
        size_(matching.own.at(1).size()),
        labels_(model.labels),
        nodes_(model.width),
        costs_(static_cast<std::size_t>(model.width) * model.labels + PaddedRow::margin),
        lowered_(matching.zero_least_cost ? costs_.size() : 0),
        least_visible_(size_.width),
        most_visible_(size_.width) {
    for (int sample = 0; sample < std::min(matching.stride, 2); ++sample) {
      own_.emplace_back(matching.own.at(1));
      other_.emplace_back(matching.other.at(1));
    }
    least_visible_.pad(255, 255);
    most_visible_.pad(255, 255);
  }

  void build(int row, const std::int32_t* offsets, std::uint8_t* out) {
    for (int sample = 0; sample < std::ssize(own_); ++sample) {
      const int y = pixel_of(row, sample, size_.height);
      own_[sample].describe(y);
      other_[sample].describe(y);
    }
    if (guidance_ != nullptr) {
      guidance_->describe_row(row, offsets, nodes_);
      guidance_->visible_span(row, least_visible_.data(), most_visible_.data());
    }
    if (labels_ <= 16) {
      match(hn::CappedTag<std::uint8_t, 16>(), offsets);
      if (matching_.zero_least_cost) subtract_least(hn::CappedTag<std::int16_t, 16>());
    } else {
      match(hn::CappedTag<std::uint8_t, PaddedRow::margin>(), offsets);
      if (matching_.zero_least_cost)
        subtract_least(hn::CappedTag<std::int16_t, PaddedRow::margin>());
    }
    std::copy_n(costs_.data(), nodes_.size() * labels_, out);
  }

 private:
  /// A node is sampled at two rows and two columns, however many it covers.
  int pixel_of(int node, int sample, int size) const {
    return std::min(node * matching_.stride + (1 + 2 * sample) * matching_.stride / 4, size - 1);
  }

  /// A vector that lies wholly outside the image reads the padding.
  int readable(int column) const { return std::clamp(column, -PaddedRow::margin, size_.width); }

  template <class D>
  HWY_INLINE hn::Vec<D> distances(D d, int node, int shift) const {
    const auto at = [&](int row, int x) {
      return own_[row].distances(d, x, other_[row], readable(x + shift));
    };
    if (matching_.stride == 1) return at(0, node);
    const int left = pixel_of(node, 0, size_.width);
    const int right = pixel_of(node, 1, size_.width);
    return hn::AverageRound(hn::AverageRound(at(0, left), at(0, right)),
                            hn::AverageRound(at(1, left), at(1, right)));
  }

  template <class D>
  HWY_INLINE hn::Vec<D> guided(D d, hn::Vec<D> cost, int node, int label, int shift) const {
    const Guidance::Node& guide = nodes_[node];
    const int column = readable(node * matching_.stride + matching_.stride / 2 + shift);
    const auto nearness = hn::LoadU(d, guidance_->nearness(shift));
    const auto hidden = hn::Lt(nearness, hn::LoadU(d, least_visible_.data() + column));
    const auto hiding = hn::Gt(nearness, hn::LoadU(d, most_visible_.data() + column));
    cost = hn::IfThenElse(hidden, hn::Min(cost, hn::Set(d, guide.hidden_cost)), cost);
    cost = hn::Add(cost, hn::IfThenElseZero(hiding, hn::Set(d, hiding_cost)));
    return hn::Add(cost, hn::LoadU(d, guide.pull + label));
  }

  /// Each node's last vector spills into the next node, which then overwrites it.
  template <class D>
  HWY_FLATTEN void match(D d, const std::int32_t* offsets) {
    std::uint8_t* HWY_RESTRICT out = costs_.data();
    for (int node = 0; node < std::ssize(nodes_); ++node, out += labels_) {
      const int first = offsets != nullptr ? offsets[node] : matching_.least_shift();
      for (int label = 0; label < labels_; label += static_cast<int>(hn::Lanes(d))) {
        auto cost = distances(d, node, first + label);
        if (guidance_ != nullptr) cost = guided(d, cost, node, label, first + label);
        hn::StoreU(cost, d, out + label);
      }
    }
  }

  /// Highway 1.0 finds the least of 16-bit lanes, but not of bytes.
  template <class D>
  void subtract_least(D d) {
    const hn::Rebind<std::uint8_t, D> bytes;
    const int lanes = static_cast<int>(hn::Lanes(d));
    const int last = (labels_ - 1) / lanes * lanes;
    const auto beyond = hn::IfThenZeroElse(hn::FirstN(d, labels_ - last), hn::Set(d, 255));
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      const auto load = [&](int label) {
        return hn::PromoteTo(d, hn::LoadU(bytes, &costs_[node * labels_ + label]));
      };
      auto least = hn::Or(load(last), beyond);
      for (int label = 0; label < last; label += lanes) least = hn::Min(least, load(label));
      least = hn::MinOfLanes(d, least);
      for (int label = 0; label <= last; label += lanes) {
        hn::StoreU(hn::DemoteTo(bytes, hn::Sub(load(label), least)), bytes,
                   &lowered_[node * labels_ + label]);
      }
    }
    costs_.swap(lowered_);
  }

  const Matching& matching_;
  const Guidance* guidance_;
  cv::Size size_;
  int labels_;
  std::vector<DescriptorRow> own_;
  std::vector<DescriptorRow> other_;
  std::vector<Guidance::Node> nodes_;
  std::vector<std::uint8_t> costs_;
  std::vector<std::uint8_t> lowered_;
  PaddedRow least_visible_;
  PaddedRow most_visible_;
};

}  // namespace

void fill_cost_rows(const Matching& matching, const Guidance* guidance, const GridMrf& model,
                    int first_row, cv::Range band, std::uint8_t* costs) {
  CostRows rows(matching, guidance, model);
  for (int y = band.start; y < band.end; ++y) {
    const std::size_t node = static_cast<std::size_t>(y) * model.width;
    rows.build(first_row + y, model.offsets.empty() ? nullptr : &model.offsets[node],
               costs + node * model.labels);
  }
}

}  // namespace normprod::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::stereo {

HWY_EXPORT(fill_cost_rows);

Buffer<std::uint8_t> matching_costs(const Matching& matching, int first_row, const GridMrf& model) {
  std::optional<Guidance> guidance;
  if (!matching.own_guide.empty()) guidance.emplace(matching, model.labels);
  Buffer<std::uint8_t> costs(model.pixels() * model.labels);
  for_bands(model.height, [&](int first, int end) {
    HWY_DYNAMIC_DISPATCH(fill_cost_rows)
    (matching, guidance ? &*guidance : nullptr, model, first_row, {first, end}, costs.data());
  });
  return costs;
}

}  // namespace normprod::stereo
#endif
