#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <vector>

#include "moves/min_cut.h"
#include "moves/moves.h"
#include "units.h"

namespace normprod::search {

struct Offer {
  std::int32_t node;
  std::int32_t label;
};

/// The moves, on any model whose `Terms` give
///
///     nodes(), labels(), offset(node), cost(node, label), energy(labeling)
///     max_degree(), dearest_edge(), integral()
///     network(offers)                    one node for each offer, or none if they would not fit
///     for_each_arc(node, its, visit)     visit(arc, other, price(own label, other's label))
template <class Terms>
class CutMoves : public Moves {
 public:
  CutMoves(Terms terms, Progress progress)
      : terms_(std::move(terms)),
        progress_(std::move(progress)),
        units_(units_for(terms_.dearest_edge() * terms_.max_degree(), full_capacity)),
        place_of_(terms_.nodes(), no_neighbour) {}

  void settle(GridLabeling& labeling, std::span<const Rivals> doubts) override {
    std::map<int, std::vector<Offer>> by_label;
    for (const auto [node, labels] : doubts) {
      for (const int label : labels) {
        std::vector<Offer>& offers = by_label[label];
        if (offers.empty() || offers.back().node != node) offers.push_back({node, label});
      }
    }
    for (auto& [label, offers] : by_label) {
      std::erase_if(offers,
                    [&](const Offer& offer) { return labeling[offer.node] == offer.label; });
      choose(labeling, offers);
    }
  }

  void fuse(GridLabeling& labeling, const GridLabeling& other) override {
    std::vector<Offer> offers;
    for (int node = 0; node < std::ssize(labeling); ++node) {
      if (other[node] != labeling[node]) offers.push_back({node, other[node]});
    }
    choose(labeling, offers);
  }

  void expand(GridLabeling& labeling) override {
    int least = terms_.offset(0);
    int most = least;
    for (int node = 0; node < std::ssize(labeling); ++node) {
      least = std::min(least, terms_.offset(node));
      most = std::max(most, terms_.offset(node));
    }
    std::vector<Offer> offers;
    for (int label = least; label < most + terms_.labels() && !progress_.stopped(); ++label) {
      offers.clear();
      for (int node = 0; node < std::ssize(labeling); ++node) {
        const int index = label - terms_.offset(node);
        if (index >= 0 && index < terms_.labels() && labeling[node] != label)
          offers.push_back({node, label});
      }
      choose(labeling, offers);
    }
  }

  std::optional<double> cut_binary(GridLabeling& labeling) override {
    GridLabeling chosen(terms_.nodes());
    Buffer<Offer> offers(terms_.nodes());
    for (int node = 0; node < std::ssize(chosen); ++node) {
      chosen[node] = terms_.offset(node);
      offers[node] = {node, chosen[node] + 1};
    }
    if (!choose(chosen, offers)) return std::nullopt;
    const double found = terms_.energy(chosen);
    if (std::isinf(found)) return std::nullopt;
    labeling = std::move(chosen);
    double magnitude = std::abs(found);
    for (int node = 0; node < std::ssize(labeling); ++node)
      magnitude += std::abs(terms_.cost(node, labeling[node]));
    // Each arc adds one rounding to its node's sum, of at most 2⁻⁵¹ of all that the arcs carry.
    const double error = 0x1p-51 * terms_.max_degree() * full_capacity / units_ * offers.size();
    return tightened(terms_.integral(), found - error - rounding_margin * magnitude);
  }

 private:
  using Node = typename Terms::Node;

  /// The most that a node's arcs carry together, so that its sums fit 64 bits.
  static constexpr double full_capacity = 0x1p58;

  /// Each node keeps its label or takes the one offered. The offers are in the order of the nodes.
  /// True if the choice is the best there is.
  bool choose(GridLabeling& labeling, std::span<const Offer> offers) {
    const auto count = static_cast<int>(offers.size());
    if (progress_.stopped()) return false;
    const std::span<Node> network = terms_.network(offers);
    if (network.empty()) return false;
    for (int index = 0; index < count; ++index) place_of_[offers[index].node] = index;
    std::atomic<bool> submodular = true;
    tbb::parallel_for(tbb::blocked_range(0, count, 512), [&](const tbb::blocked_range<int>& range) {
      for (int index = range.begin(); index < range.end(); ++index) {
        if (!build_node(labeling, offers, offers[index], network[index])) submodular = false;
      }
    });
    const bool finished = cut_minimally(network, progress_);
    for (int index = 0; index < count; ++index) {
      place_of_[offers[index].node] = no_neighbour;
      if (finished && on_sink_side(network[index]))
        labeling[offers[index].node] = offers[index].label;
    }
    return finished && submodular;
  }

  /// The sink's side takes its offers. An edge that is not submodular is made so by raising the
  /// price of its two mixed choices, and then this returns false.
  bool build_node(const GridLabeling& labeling, std::span<const Offer> offers, Offer offer,
                  Node& node) const {
    for (int arc = 0; arc < node.degree; ++arc) {
      node.residual(arc) = 0;
      node.neighbour(arc) = no_neighbour;
    }
    const int kept = labeling[offer.node];
    bool submodular = true;
    double excess = terms_.cost(offer.node, offer.label) - terms_.cost(offer.node, kept);
    terms_.for_each_arc(offer.node, node, [&](int arc, int other, const auto& price) {
      const auto change = [&](int theirs) {
        return price(offer.label, theirs) - price(kept, theirs);
      };
      const int place = node.neighbour(arc) = place_of_[other];
      const double alone = change(labeling[other]);
      const double together = place == no_neighbour ? alone : change(offers[place].label);
      excess += (alone + together) / 2;
      node.residual(arc) = static_cast<std::int64_t>(std::max(alone - together, 0.0) / 2 * units_);
      submodular &= alone >= together;
    });
    // Past what all of its arcs carry, a node's choice is made.
    node.excess = static_cast<std::int64_t>(
        std::clamp(excess * units_, -2 * full_capacity, 2 * full_capacity));
    return submodular;
  }

  Terms terms_;
  Progress progress_;
  /// Capacities in one unit of energy.
  double units_;
  /// For each node, its place among the present offers.
  Buffer<std::int32_t> place_of_;
};

}  // namespace normprod::search
