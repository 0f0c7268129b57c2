#include "pairwise/model.h"

#include <normprod/core/chunks.h>

namespace normprod::pairwise {
namespace {

void measure_pairs(const PairwiseProblem& problem, const PairCosts& pairs, Magnitudes& found) {
  if (!problem.has_matrix()) {
    Smoothness unit = problem.smoothness;
    unit.weight = 1;
    found.step = problem.labels > 1 ? pairs(0, 1) : 0;
    found.longest_penalty = found.step > 0 ? unit.cost(problem.labels - 1) / unit.cost(1) : 1;
    return;
  }
  found.forbids = std::isinf(std::ranges::max(pairs.values()));
  if (const double least = std::ranges::min(pairs.values()); std::isfinite(least)) {
    found.least_pair = least;
    found.step = finite_spread(pairs.values());
  }
  for (int a = 0; a < problem.labels; ++a) {
    for (int b = 0; b < a; ++b) found.symmetric &= pairs(a, b) == pairs(b, a);
  }
}

template <class T>
void measure_weights(const PairwiseProblem& problem, std::span<const T> weights,
                     Magnitudes& found) {
  const auto parts = map_chunks(problem.edges(), [&](std::size_t first, std::size_t end) {
    double most = 0;
    double sum = 0;
    problem.for_each_edge(first, end, [&](std::size_t edge, int, int) {
      const double weight = weights.empty() ? 1 : weights[edge];
      most = std::max(most, weight);
      sum += weight;
    });
    return std::pair(most, sum);
  });
  for (const auto& [most, sum] : parts) {
    found.max_weight = std::max(found.max_weight, most);
    found.total_weight += sum;
  }
  found.typical_weight = typical(problem.edges(), [&](std::size_t edge) {
    double weight = 0;
    problem.for_each_edge(edge, edge + 1,
                          [&](std::size_t, int, int) { weight = problem.edge_weight(edge); });
    return weight;
  });
}

template <class T>
double total_spread(std::span<const T> costs, std::size_t labels) {
  return sum_chunks<double>(costs.size() / labels, [&](std::size_t node, std::size_t end) {
    double sum = 0;
    for (; node < end; ++node) sum += finite_spread(costs.subspan(node * labels, labels));
    return sum;
  });
}

}  // namespace

Model::Model(const PairwiseProblem& given, const SolveOptions& options)
    : problem(given),
      entropy(options.entropy.value_or(Entropy::trw)),
      epsilon(options.epsilon),
      pairs(given),
      adjacency(given),
      schedule(given, adjacency, epsilon > 0) {
  measure_pairs(problem, pairs, magnitudes);
  std::visit([&](auto weights) { measure_weights(problem, weights, magnitudes); },
             problem.edge_weights);
  magnitudes.costs = sample_costs(problem.costs, problem.labels);
  if (magnitudes.forbids) {
    magnitudes.finite_range =
        static_cast<double>(magnitudes.total_weight) * magnitudes.step +
        std::visit([&](auto costs) { return total_spread(costs, problem.labels); }, problem.costs);
  }
  magnitudes.integral = holds_integers(problem.costs) && holds_integers(problem.edge_weights) &&
                        std::ranges::all_of(pairs.values(), is_whole);
}

Scaling Model::scaling(Precision precision) const {
  const double degree = adjacency.max_degree();
  const double spread = magnitudes.costs.typical_spread;
  // A label whose cost exceeds what its edges can give back, by this much, has no belief.
  const double margin = 32 * epsilon * (entropy == Entropy::uniform ? std::max(degree, 1.0) : 1);
  double cap = magnitudes.dearest_edge();
  if (magnitudes.forbids) {
    // A constraint can have to hold against many nodes, and doubles have room for more of them.
    const double headroom = precision == Precision::float32 ? 0x1p4 : 0x1p20;
    const double whole_model = magnitudes.finite_range + margin * adjacency.nodes();
    cap = std::min(headroom * (cap + spread + margin), 2 * whole_model);
    if (cap == 0) cap = std::max(2 * whole_model, 1.0);
  }
  const double units = units_for(std::max((degree + 1) * cap + margin, spread), ceiling(precision));
  const auto resolves = [&](double usual) { return usual == 0 || usual * units >= 32; };
  return {precision, units, cap * units,
          resolves(magnitudes.typical_weight * magnitudes.step) && resolves(spread)};
}

}  // namespace normprod::pairwise
