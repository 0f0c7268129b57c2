#pragma once

#include "graph/messages/links.h"
#include "scratch.h"

#include <algorithm>
#include <span>

namespace normprod::graph {

struct MarginalRequest {
  Projection onto;
  /// The parent's table.
  const double* energies;
  double temperature;
};

/// For each entry of a child, the softmin over the parent's entries that belong to it. The children
/// have one size, and their marginals are written end to end. Taking several at once fills the
/// vectors in which `exp` and `log` run, however small the tables are.
void softmin_marginals(std::span<const MarginalRequest> requests, double* marginals,
                       Scratch& scratch);

/// The marginal of a parent's probabilities.
inline void sum_marginal(const Projection& onto, std::span<const double> parent, double* marginal) {
  std::fill_n(marginal, onto.child_size, 0);
  onto.for_each([&](int entry, int state) { marginal[state] += parent[entry]; });
}

}  // namespace normprod::graph
