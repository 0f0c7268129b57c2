#pragma once

#include <normprod/model/region_graph.h>
#include <normprod/solver/counting_numbers.h>

#include <vector>

namespace normprod {

/// Norm-product as docs/algorithm.md states it, with nothing done for speed: the version to read,
/// and the oracle of both tuned solvers. It needs finite energies.
class ReferenceNormProduct {
 public:
  using Table = std::vector<double>;

  /// `graph` has two levels, variables and factors, and must outlive this.
  ReferenceNormProduct(const RegionGraph& graph, CountingNumbers numbers);

  /// Visits each variable once.
  void sweep(double epsilon);

  /// b_i, for ε > 0.
  Table belief(int variable, double epsilon) const;

  /// With convex numbers, at most the least free energy, and at ε = 0 the LP optimum.
  double dual(double epsilon) const;

 private:
  double c_alpha(int link) const { return c_.regions[graph_.links()[link].parent]; }
  double c_hat(int variable) const;
  int state(int link, int entry) const;
  Table softmin_onto(int link, const Table& energies, double temperature) const;
  Table with_messages(int factor, int except_link) const;
  Table m(int link, double epsilon) const;
  Table b(int variable, double epsilon) const;

  const RegionGraph& graph_;
  CountingNumbers c_;
  /// For each variable and each factor. A link is a pair i ∈ α.
  std::vector<std::vector<int>> links_of_;
  /// n_iα(x_α), for each link.
  std::vector<Table> n_;
};

}  // namespace normprod
