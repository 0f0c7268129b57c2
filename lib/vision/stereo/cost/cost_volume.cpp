#include "stereo/cost/cost_volume.h"

#include "stereo/cost/guidance.h"
#include "stereo/rows.h"

#include <algorithm>
#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/cost/cost_volume.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stereo/cost/descriptor-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::stereo::HWY_NAMESPACE {
namespace {

/// For a match that would hide what the other view sees.
constexpr int hiding_cost = 6;

/// Builds the costs of one row of nodes after another. Vectors run across a node's shifts, and
/// each node's last vector spills into the next node, which then overwrites it.
class CostRows {
 public:
  CostRows(const Matching& matching, const Guidance* guidance, const GridMrf& model)
      : matching_(matching),
        guidance_(guidance),
        size_(matching.own.at(1).size()),
        shifts_(model.labels * matching.label_step),
        nodes_(model.width),
        costs_(static_cast<std::size_t>(model.width) * shifts_ + 2 * max_lanes),
        spare_(matching.zero_least_cost ? costs_.size() : 0),
        visible_(size_.width, 2) {
    for (int sample = 0; sample < std::min(matching.stride, 2); ++sample) {
      own_.emplace_back(matching.own.at(1));
      other_.emplace_back(matching.other.at(1));
    }
    // Whatever lies outside the other view is hidden.
    for (const int plane : {0, 1}) visible_.pad(plane, 255, 255);
  }

  void build(int row, const std::int32_t* offsets, std::uint8_t* out) {
    for (int sample = 0; sample < std::ssize(own_); ++sample) {
      const int y = std::min(row * matching_.stride + place_of(sample), size_.height - 1);
      own_[sample].describe(y);
      other_[sample].describe(y);
    }
    if (guidance_ != nullptr) {
      guidance_->describe_row(row, offsets, nodes_);
      guidance_->visible_span(row, visible_.plane(0), visible_.plane(1));
    }
    if (shifts_ <= 16) {
      build_in<16>(offsets);
    } else {
      build_in<max_lanes>(offsets);
    }
    std::size_t count = nodes_.size() * shifts_;
    for (int step = 1; step < matching_.label_step; step *= 2) keep_lesser_of_pairs(count /= 2);
    std::copy_n(costs_.data(), count, out);
  }

 private:
  /// A node is sampled at two rows and two columns, however many it covers.
  int place_of(int sample) const { return (1 + 2 * sample) * matching_.stride / 4; }

  template <int lanes>
  void build_in(const std::int32_t* offsets) {
    match(hn::CappedTag<std::uint8_t, lanes>(), offsets);
    if (matching_.zero_least_cost) subtract_least(hn::CappedTag<std::int16_t, lanes>());
  }

  /// It works on local copies, which the stores of bytes cannot alias.
  template <class D>
  HWY_FLATTEN void match(D d, const std::int32_t* offsets) {
    const std::array own{own_.front().planes(), own_.back().planes()};
    const std::array other{other_.front().planes(), other_.back().planes()};
    const std::array places{place_of(0), place_of(1)};
    const Planes visible = visible_.planes();
    const int stride = matching_.stride;
    const int shifts = shifts_;
    const int least_shift = matching_.least_shift();
    const std::uint8_t* nearness = guidance_ != nullptr ? guidance_->nearness() : nullptr;
    std::uint8_t* out = costs_.data();
    int x = 0;
    for (const Guidance::Node guide : nodes_) {
      const int first = offsets != nullptr ? *offsets++ : least_shift;
      for (int label = 0; label < shifts; label += static_cast<int>(hn::Lanes(d))) {
        const int shift = first + label;
        const auto sample = [&](int row, int column) {
          const int at = x + places[column];
          return distances(d, own[row].at(at), other[row].at(at + shift));
        };
        auto cost = sample(0, 0);
        if (stride > 1) {
          cost = hn::AverageRound(hn::AverageRound(cost, sample(0, 1)),
                                  hn::AverageRound(sample(1, 0), sample(1, 1)));
        }
        if (nearness != nullptr) {
          const Planes seen = visible.at(x + stride / 2 + shift);
          const auto near = hn::LoadU(d, nearness + shift - least_shift);
          const auto hidden = hn::Lt(near, hn::LoadU(d, seen[0]));
          const auto hiding = hn::Gt(near, hn::LoadU(d, seen[1]));
          cost = hn::IfThenElse(hidden, hn::Min(cost, hn::Set(d, guide.hidden_cost)), cost);
          cost = hn::Add(cost, hn::IfThenElseZero(hiding, hn::Set(d, hiding_cost)));
          cost = hn::Add(cost, hn::LoadU(d, guide.pull + label));
        }
        hn::StoreU(cost, d, out + label);
      }
      out += shifts;
      x += stride;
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
    for (std::size_t node = nodes_.size(); node > 0; --node, in += shifts, out += shifts) {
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

  void keep_lesser_of_pairs(std::size_t pairs) {
    const hn::CappedTag<std::uint8_t, max_lanes> d;
    std::uint8_t* costs = costs_.data();
    for (std::size_t pair = 0; pair < pairs; pair += hn::Lanes(d)) {
      auto even = hn::Zero(d);
      auto odd = hn::Zero(d);
      hn::LoadInterleaved2(d, costs + 2 * pair, even, odd);
      hn::StoreU(hn::Min(even, odd), d, costs + pair);
    }
  }

  const Matching& matching_;
  const Guidance* guidance_;
  cv::Size size_;
  int shifts_;
  std::vector<DescriptorRow> own_;
  std::vector<DescriptorRow> other_;
  std::vector<Guidance::Node> nodes_;
  std::vector<std::uint8_t> costs_;
  std::vector<std::uint8_t> spare_;
  PaddedPlanes visible_;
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
  const auto fill = HWY_DYNAMIC_DISPATCH(fill_cost_rows);
  for_bands(model.height, [&](int first, int end) {
    fill(matching, guidance ? &*guidance : nullptr, model, first_row, {first, end}, costs.data());
  });
  return costs;
}

}  // namespace normprod::stereo
#endif
