#pragma once

#include <normprod/model/factor_graph.h>
#include <normprod/model/pairwise_mrf.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <random>

namespace normprod::testing {

enum class Prices { potts, linear, quadratic, matrix, forbidding_matrix };

/// A `PairwiseProblem` that owns its arrays, and lists its edges by rules of its own.
struct OwnedPairwise {
  /// Real costs and edge weights, some of them 0.
  OwnedPairwise(const Lattice& shape, int label_count, Prices prices, std::mt19937& random)
      : lattice(shape), nodes(static_cast<int>(shape.nodes())), labels(label_count) {
    using Steps = std::vector<std::array<int, 3>>;
    const Steps steps = shape.neighbours == 4 ? Steps{{1, 0, 0}, {0, 1, 0}}
                        : shape.neighbours == 6
                            ? Steps{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
                            : Steps{{1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {-1, 1, 0}};
    for (const auto& step : steps) {
      for (int node = 0; node < nodes; ++node) {
        const int x = node % shape.width + step[0];
        const int y = node / shape.width % shape.height + step[1];
        const int z = node / shape.width / shape.height + step[2];
        const bool inside = x >= 0 && x < shape.width && y < shape.height && z < shape.depth;
        ends.push_back({node, inside ? (z * shape.height + y) * shape.width + x : node});
      }
    }
    draw(prices, random);
  }

  OwnedPairwise(int node_count, std::vector<EdgeList::Ends> list, int label_count, Prices prices,
                std::mt19937& random)
      : nodes(node_count), labels(label_count), ends(std::move(list)) {
    draw(prices, random);
  }

  PairwiseProblem problem() const {
    PairwiseProblem view{EdgeList{nodes, ends}, labels,           std::span(costs), smoothness,
                         std::span(weights),    std::span(matrix)};
    if (lattice) view.graph = *lattice;
    return view;
  }

  /// The nodes' factors, and then those of the edges in use.
  FactorGraph factor_graph() const {
    FactorGraph model(std::vector<int>(nodes, labels));
    for (int node = 0; node < nodes; ++node)
      model.add_factor(std::array{node}, std::span(costs).subspan(node * labels, labels));
    for (std::size_t edge = 0; edge < ends.size(); ++edge) {
      if (ends[edge][0] == ends[edge][1]) continue;
      std::vector<double> table(labels * labels);
      for (int pair = 0; weights[edge] > 0 && pair < labels * labels; ++pair) {
        table[pair] =
            weights[edge] * (matrix.empty() ? smoothness.cost(pair / labels - pair % labels)
                                            : smoothness.weight * matrix[pair]);
      }
      model.add_factor(ends[edge], table);
    }
    return model;
  }

  /// The same model as an edge list, with its nodes and its edges in a random order.
  OwnedPairwise shuffled(std::mt19937& random) const {
    OwnedPairwise other = *this;
    std::vector<int> names(nodes);
    std::vector<int> order(ends.size());
    for (std::vector<int>* numbers : {&names, &order}) {
      std::iota(numbers->begin(), numbers->end(), 0);
      std::ranges::shuffle(*numbers, random);
    }
    for (int node = 0; node < nodes; ++node)
      std::copy_n(&costs[node * labels], labels, &other.costs[names[node] * labels]);
    other.lattice.reset();
    other.ends.clear();
    other.weights.clear();
    for (const int edge : order) {
      if (ends[edge][0] == ends[edge][1]) continue;
      other.ends.push_back({names[ends[edge][0]], names[ends[edge][1]]});
      other.weights.push_back(weights[edge]);
    }
    return other;
  }

  std::optional<Lattice> lattice;
  int nodes;
  int labels;
  /// An edge that would leave a lattice stands here as a loop.
  std::vector<EdgeList::Ends> ends;
  std::vector<double> costs;
  std::vector<double> weights;
  std::vector<double> matrix;
  Smoothness smoothness;

 private:
  void draw(Prices prices, std::mt19937& random) {
    const auto uniform = [&] { return std::uniform_real_distribution()(random); };
    smoothness.weight = 0.2 + 0.6 * uniform();
    for (int k = 0; k < nodes * labels; ++k) costs.push_back(4 * (uniform() - 0.3));
    for (std::size_t edge = 0; edge < ends.size(); ++edge)
      weights.push_back(random() % 8 == 0 ? 0 : 2 * uniform());
    if (prices < Prices::matrix) {
      smoothness.penalty = static_cast<Penalty>(prices);
      if (random() % 4 != 0) smoothness.truncation = 0.5 + labels * uniform();
      return;
    }
    for (int pair = 0; pair < labels * labels; ++pair) {
      const bool differ = pair / labels != pair % labels;
      const bool forbidden = prices == Prices::forbidding_matrix && differ && random() % 4 == 0;
      matrix.push_back(forbidden ? HUGE_VAL : uniform() + (differ ? 0.5 : -0.3));
    }
  }
};

/// They may repeat, in either direction, and leave nodes alone.
inline std::vector<EdgeList::Ends> random_edges(int nodes, int count, std::mt19937& random) {
  std::vector<EdgeList::Ends> ends(count);
  for (EdgeList::Ends& edge : ends) {
    edge[0] = static_cast<int>(random() % nodes);
    edge[1] = static_cast<int>((edge[0] + 1 + random() % (nodes - 1)) % nodes);
  }
  return ends;
}

inline std::vector<EdgeList::Ends> random_branches(int nodes, std::mt19937& random) {
  std::vector<EdgeList::Ends> ends;
  for (int child = 1; child < nodes; ++child) {
    ends.push_back({child, static_cast<int>(random() % child)});
    std::ranges::shuffle(ends.back(), random);
  }
  return ends;
}

/// Each shape with each kind of prices, as `round` goes from 0 to 19. It has at most 9 nodes.
inline OwnedPairwise tiny_pairwise(int round, int labels, std::mt19937& random) {
  const auto prices = static_cast<Prices>(round % 5);
  constexpr std::array<Lattice, 3> lattices{{{3, 3, 1, 4}, {4, 2, 1, 8}, {2, 2, 2, 6}}};
  if (round % 4 < 3) return {lattices.at(round % 4), labels, prices, random};
  return {8, random_edges(8, 12, random), labels, prices, random};
}

}  // namespace normprod::testing
