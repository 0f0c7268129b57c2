#pragma once

#include <normprod/model/grid_mrf.h>

#include <array>
#include <variant>
#include <vector>

namespace normprod {

/// An image or a volume, with node (z × height + y) × width + x at each place.
struct Lattice {
  struct Step {
    int x;
    int y;
    int z;
  };

  int width = 1;
  int height = 1;
  int depth = 1;
  /// 4 or 8 in an image, and 6 in a volume.
  int neighbours = 4;

  std::size_t nodes() const { return static_cast<std::size_t>(width) * height * depth; }
  /// Edge direction × nodes + p leads from node p, unless it would leave the lattice.
  std::size_t edges() const { return directions() * nodes(); }
  int directions() const { return neighbours / 2; }

  /// Right and down; then deeper, or down-right and down-left.
  Step step(int direction) const {
    constexpr std::array<Step, 4> in_plane{{{1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {-1, 1, 0}}};
    return neighbours == 6 && direction == 2 ? Step{0, 0, 1} : in_plane[direction];
  }
  /// The same in node numbers.
  std::int64_t stride(int direction) const {
    const auto [x, y, z] = step(direction);
    return (std::int64_t{z} * height + y) * width + x;
  }
};

/// Any graph. Two nodes may be joined more than once, but no node to itself.
struct EdgeList {
  using Ends = std::array<std::int32_t, 2>;

  int node_count = 0;
  std::span<const Ends> ends;

  std::size_t nodes() const { return node_count; }
  std::size_t edges() const { return ends.size(); }
};

/// A Markov random field with one penalty for all of its edges. A labeling's energy is the sum of
/// its nodes' costs, and for each edge from p to q,
///
///     edge weight × smoothness.weight × penalty(label of p, label of q).
///
/// It views the caller's arrays, and owns nothing.
struct PairwiseProblem {
  static constexpr std::size_t max_nodes = 500'000'000;
  static constexpr std::size_t max_edges = 1'000'000'000;
  static constexpr int max_matrix_labels = 4096;

  std::variant<Lattice, EdgeList> graph;
  int labels = 0;
  /// nodes × labels. Infinity forbids a label.
  NumbersView costs;
  Smoothness smoothness;
  /// One for each edge. Empty means all 1, and an edge of weight 0 is as good as absent.
  NumbersView edge_weights;
  /// labels × labels, or empty. Any such matrix takes the place of the smoothness's penalty and
  /// truncation. Infinity forbids a pair.
  NumbersView label_costs;

  std::size_t nodes() const {
    return std::visit([](const auto& own) { return own.nodes(); }, graph);
  }
  /// With those that a lattice leaves unused.
  std::size_t edges() const {
    return std::visit([](const auto& own) { return own.edges(); }, graph);
  }
  bool has_matrix() const { return count_of(label_costs) > 0; }

  double edge_weight(std::size_t edge) const {
    return std::visit([=](auto all) -> double { return all.empty() ? 1 : all[edge]; },
                      edge_weights);
  }
  double cost(std::size_t node, int label) const {
    return std::visit([&](auto all) -> double { return all[node * labels + label]; }, costs);
  }

  /// Calls `visit(edge, p, q)` for each edge in use, from `first` to before `end`.
  template <class Visit>
  void for_each_edge(std::size_t first, std::size_t end, const Visit& visit) const;
};

/// What each pair of labels costs on an edge.
class PairCosts {
 public:
  explicit PairCosts(const PairwiseProblem& model);

  double operator()(int from, int to, double edge_weight = 1) const {
    return edge_weight == 0 ? 0 : edge_weight * table_[origin_ + from * row_step_ + to];
  }
  /// Every value that a pair has, on an edge of weight 1.
  std::span<const double> values() const { return table_; }

 private:
  /// A penalty depends on the labels' difference alone, so its rows are shifts of one another.
  std::vector<double> table_;
  int origin_;
  int row_step_;
};

/// Throws std::invalid_argument on wrong sizes. A bad entry throws InvalidInput about "costs",
/// "edges", "edge-weights" or "label-costs", and says where it is.
void validate(const PairwiseProblem& model);

/// The same for any thread count. Throws std::invalid_argument on a label that the model lacks.
double energy(const PairwiseProblem& model, std::span<const std::int32_t> labeling);

// Inlined, so that what `visit` sums stays in registers.
template <class Visit>
[[gnu::always_inline]] inline void PairwiseProblem::for_each_edge(std::size_t first,
                                                                  std::size_t end,
                                                                  const Visit& visit) const {
  if (const auto* list = std::get_if<EdgeList>(&graph)) {
    for (std::size_t edge = first; edge < end; ++edge)
      visit(edge, list->ends[edge][0], list->ends[edge][1]);
    return;
  }
  const Lattice lattice = std::get<Lattice>(graph);
  const std::size_t width = lattice.width;
  for (std::size_t row = first - first % width; row < end; row += width) {
    const auto direction = static_cast<int>(row / lattice.nodes());
    const std::size_t base = direction * lattice.nodes();
    const Lattice::Step step = lattice.step(direction);
    const auto line = static_cast<int>((row - base) / width);
    if (line % lattice.height + step.y == lattice.height ||
        line / lattice.height + step.z == lattice.depth) {
      continue;
    }
    const auto stride = static_cast<int>(lattice.stride(direction));
    const std::size_t stop = std::min(end, row + width - (step.x > 0 ? 1 : 0));
    for (std::size_t edge = std::max(first, row + (step.x < 0 ? 1 : 0)); edge < stop; ++edge) {
      const auto from = static_cast<int>(edge - base);
      visit(edge, from, from + stride);
    }
  }
}

}  // namespace normprod
