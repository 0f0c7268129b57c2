#pragma once

#include "graph/links.h"
#include "graph/softmin.h"

#include <algorithm>
#include <cmath>

namespace normprod::graph {

/// For each entry of the child, the softmin of `energy(entry)` over the parent's entries that
/// belong to it. `marginal` and `scratch` are each as large as the child.
template <class Energy>
void softmin_marginal(const Projection& onto, Energy energy, double temperature, double* marginal,
                      double* scratch) {
  if (onto.parent_size == 4 && onto.child_size == 2 && onto.stride != 0) {
    // A pair of binary variables: the commonest factor, and the one where loops cost most.
    const int other_stride = 3 - onto.stride;
    marginal[0] = softmin(energy(0), energy(other_stride), temperature);
    marginal[1] = softmin(energy(onto.stride), energy(3), temperature);
    return;
  }
  std::fill_n(marginal, onto.child_size, infinity);
  onto.for_each(
      [&](int entry, int state) { marginal[state] = std::min(marginal[state], energy(entry)); });
  if (temperature == 0) return;

  const Boltzmann weight(temperature);
  double* sums = scratch;
  std::fill_n(sums, onto.child_size, 0);
  onto.for_each(
      [&](int entry, int state) { sums[state] += weight(energy(entry) - marginal[state]); });
  for (int state = 0; state < onto.child_size; ++state) {
    marginal[state] -= temperature * std::log(sums[state]);
  }
}

/// The marginal of a parent's probabilities.
inline void sum_marginal(const Projection& onto, std::span<const double> parent, double* marginal) {
  std::fill_n(marginal, onto.child_size, 0);
  onto.for_each([&](int entry, int state) { marginal[state] += parent[entry]; });
}

}  // namespace normprod::graph
