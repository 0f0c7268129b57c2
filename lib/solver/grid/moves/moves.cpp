#include "grid/moves/moves.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

namespace normprod::grid {
namespace {

/// The dearest edge has this capacity, so that the sums at a node fit 64 bits.
constexpr double full_capacity = 0x1p56;

}  // namespace

Moves::Moves(const EngineSetup& setup, std::size_t most_nodes, Progress progress)
    : setup_(setup),
      model_(setup.model),
      most_nodes_(most_nodes),
      progress_(std::move(progress)),
      units_(units_for(dearest_edge(model_, setup.magnitudes), full_capacity)),
      node_of_(model_.pixels(), CutNode::no_neighbour) {}

void Moves::settle(GridLabeling& labeling, std::span<const Rivals> doubts) {
  std::map<int, std::vector<Offer>> by_label;
  for (const auto [pixel, labels] : doubts) {
    for (const int label : labels) {
      std::vector<Offer>& offers = by_label[label];
      if (offers.empty() || offers.back().pixel != pixel) offers.push_back({pixel, label});
    }
  }
  for (auto& [label, offers] : by_label) {
    std::erase_if(offers, [&](const Offer& offer) { return labeling[offer.pixel] == offer.label; });
    choose(labeling, offers);
  }
}

void Moves::fuse(GridLabeling& labeling, const GridLabeling& other) {
  std::vector<Offer> offers;
  for (int pixel = 0; pixel < std::ssize(labeling); ++pixel) {
    if (other[pixel] != labeling[pixel]) offers.push_back({pixel, other[pixel]});
  }
  choose(labeling, offers);
}

void Moves::expand(GridLabeling& labeling) {
  const auto [least, most] = model_.offsets.empty() ? std::ranges::minmax_result<int>{}
                                                    : std::ranges::minmax(model_.offsets);
  std::vector<Offer> offers;
  for (int label = least; label < most + model_.labels && !progress_.stopped(); ++label) {
    offers.clear();
    for (int pixel = 0; pixel < std::ssize(labeling); ++pixel) {
      const int index = label - model_.offset(pixel);
      if (index >= 0 && index < model_.labels && labeling[pixel] != label)
        offers.push_back({pixel, label});
    }
    choose(labeling, offers);
  }
}

std::optional<double> Moves::cut_binary(GridLabeling& labeling) {
  GridLabeling chosen(model_.pixels());
  Buffer<Offer> offers(model_.pixels());
  for (int pixel = 0; pixel < std::ssize(chosen); ++pixel) {
    chosen[pixel] = model_.offset(pixel);
    offers[pixel] = {pixel, chosen[pixel] + 1};
  }
  const Outcome outcome = choose(chosen, offers);
  if (!outcome.exact) return std::nullopt;
  labeling = std::move(chosen);
  double terms = 0;
  for (int pixel = 0; pixel < std::ssize(labeling); ++pixel)
    terms += std::abs(model_.cost(pixel, labeling[pixel]));
  const double found = energy(model_, labeling);
  return tightened(setup_.magnitudes,
                   found - outcome.error - rounding_margin * (terms + std::abs(found)));
}

Moves::Outcome Moves::choose(GridLabeling& labeling, std::span<const Offer> offers) {
  const auto count = static_cast<int>(offers.size());
  if (offers.size() > most_nodes_ || progress_.stopped()) return {};
  if (nodes_.size() < offers.size()) nodes_ = Buffer<CutNode>(count);
  for (int index = 0; index < count; ++index) node_of_[offers[index].pixel] = index;
  std::atomic<bool> submodular = true;
  tbb::parallel_for(tbb::blocked_range(0, count, 2048), [&](const tbb::blocked_range<int>& range) {
    for (int index = range.begin(); index < range.end(); ++index) {
      if (!build_node(labeling, offers, index)) submodular = false;
    }
  });
  const bool finished = cut_minimally({nodes_.data(), offers.size()}, progress_);
  for (int index = 0; index < count; ++index) {
    node_of_[offers[index].pixel] = CutNode::no_neighbour;
    if (finished && nodes_[index].on_sink_side())
      labeling[offers[index].pixel] = offers[index].label;
  }
  // A node's terms are sums of a few edges' costs, each good to 2⁻⁵³ of the dearest.
  return {.error = count * 0x1p-47 * full_capacity / units_, .exact = finished && submodular};
}

/// The sink's side takes its offers. An edge that is not submodular is made so by raising the price
/// of its two mixed choices, and then this returns false.
bool Moves::build_node(const GridLabeling& labeling, std::span<const Offer> offers, int index) {
  const int pixel = offers[index].pixel;
  const int offered = offers[index].label;
  const int kept = labeling[pixel];
  const int x = pixel % model_.width;
  const std::size_t down = model_.pixels() + pixel;
  const std::array others{pixel - 1, pixel + 1, pixel - model_.width, pixel + model_.width};
  const std::array<std::size_t, 4> edges{pixel - std::size_t{1}, static_cast<std::size_t>(pixel),
                                         down - model_.width, down};
  const std::array exists{x > 0, x + 1 < model_.width, others[2] >= 0,
                          others[3] < std::ssize(labeling)};

  CutNode& node = nodes_[index];
  bool submodular = true;
  double excess = model_.cost(pixel, offered) - model_.cost(pixel, kept);
  for (int arc = 0; arc < CutNode::arcs; ++arc) {
    node.residual[arc] = 0;
    node.neighbour[arc] = exists[arc] ? node_of_[others[arc]] : CutNode::no_neighbour;
    if (!exists[arc]) continue;
    const double weight = model_.edge_weight(edges[arc]);
    const auto price = [&](int other) {
      return weight *
             (model_.smoothness.cost(offered - other) - model_.smoothness.cost(kept - other));
    };
    const double alone = price(labeling[others[arc]]);
    const double together =
        node.neighbour[arc] < 0 ? alone : price(offers[node.neighbour[arc]].label);
    excess += (alone + together) / 2;
    node.residual[arc] = static_cast<std::int64_t>(std::max(alone - together, 0.0) / 2 * units_);
    submodular &= alone >= together;
  }
  // Past what all of its arcs carry, a node's choice is made.
  node.excess =
      static_cast<std::int64_t>(std::clamp(excess * units_, -8 * full_capacity, 8 * full_capacity));
  return submodular;
}

}  // namespace normprod::grid
