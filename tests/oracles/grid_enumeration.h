#pragma once

#include <normprod/model/grid_mrf.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace normprod::testing {

/// A labeling's energy, straight from the definition.
inline double plain_energy(const GridMrf& model, std::span<const std::int32_t> labeling) {
  const auto edge = [&](std::size_t index, std::size_t p, std::size_t q) {
    const double weight =
        count_of(model.edge_weights) == 0 ? 1 : number_at(model.edge_weights, index);
    return weight * model.smoothness.cost(labeling[p] - labeling[q]);
  };
  double total = 0;
  for (std::size_t p = 0; p < model.pixels(); ++p) {
    total += number_at(model.costs, p * model.labels + (labeling[p] - model.offset(p)));
    if ((p + 1) % model.width != 0) total += edge(p, p, p + 1);
    if (p + model.width < model.pixels()) total += edge(model.pixels() + p, p, p + model.width);
  }
  return total;
}

/// Calls `visit(labeling, energy)` for every labeling.
template <class Visit>
void enumerate(const GridMrf& model, const Visit& visit) {
  GridLabeling labeling(model.pixels());
  for (std::size_t p = 0; p < model.pixels(); ++p) labeling[p] = model.offset(p);
  for (std::size_t carry = 0; carry < model.pixels();) {
    visit(labeling, plain_energy(model, labeling));
    for (carry = 0; carry < model.pixels(); ++carry) {
      if (++labeling[carry] < model.offset(carry) + model.labels) break;
      labeling[carry] = model.offset(carry);
    }
  }
}

inline double least_energy(const GridMrf& model) {
  double least = std::numeric_limits<double>::infinity();
  enumerate(model, [&](const GridLabeling&, double energy) { least = std::min(least, energy); });
  return least;
}

struct Gibbs {
  std::vector<double> marginals;
  double expected_energy = 0;
};

inline Gibbs gibbs_distribution(const GridMrf& model, double epsilon) {
  const double least = least_energy(model);
  Gibbs gibbs{std::vector<double>(model.pixels() * model.labels)};
  double total = 0;
  enumerate(model, [&](const GridLabeling& labeling, double energy) {
    if (std::isinf(energy)) return;
    const double mass = std::exp((least - energy) / epsilon);
    total += mass;
    gibbs.expected_energy += mass * energy;
    for (std::size_t p = 0; p < model.pixels(); ++p) {
      gibbs.marginals[p * model.labels + (labeling[p] - model.offset(p))] += mass;
    }
  });
  for (double& marginal : gibbs.marginals) marginal /= total;
  gibbs.expected_energy /= total;
  return gibbs;
}

}  // namespace normprod::testing
