#pragma once

#include <normprod/model/region_graph.h>
#include <normprod/solver/options.h>

#include <vector>

namespace normprod {

/// The weights of the approximate entropy
///
///     H̃ = Σ_r c_r H(b_r) + Σ_{r→p} c_rp (H(b_p) − H(b_r)).
///
/// On a factor graph, c_r is c_i or c_α, and c_rp is c_iα.
struct CountingNumbers {
  /// c_r, for each region.
  std::vector<double> regions;
  /// c_rp, for each link. Empty means all 0.
  std::vector<double> links;

  double conditional(int link) const { return links.empty() ? 0 : links[link]; }
};

/// A named entropy; all but `bethe` come in convex form. `uniform` suits any region graph, and the
/// others need one with two levels.
CountingNumbers counting_numbers(const RegionGraph& graph, Entropy entropy);

/// c_r = 1 for every region. At ε = 0 this is convex max-product.
CountingNumbers convex_max_product_numbers(const RegionGraph& graph);

/// The short form: the same entropy on consistent beliefs, with no conditional terms.
CountingNumbers net_numbers(const RegionGraph& graph, const CountingNumbers& numbers);

/// Throws std::invalid_argument unless the update is defined: c_p > 0 and c_p + c_rp > 0 on each
/// link, and c_r + Σ_p c_p > 0 for each region.
void validate(const RegionGraph& graph, const CountingNumbers& numbers);

/// True if no number is negative. Then each update raises the dual, and the beliefs converge.
/// The test is sufficient, not necessary: a convex entropy's short form fails it.
bool is_convex(const CountingNumbers& numbers);

/// How far above the LP optimum θ·b lies at most, at the optimum of a convex problem:
/// ε (Σ c_r ln|X_r| + Σ c_rp ln(|X_p| / |X_r|)).
double epsilon_bound(const RegionGraph& graph, const CountingNumbers& numbers, double epsilon);

/// The largest ε whose bound is `distance`. Infinite if there is only one labeling.
double epsilon_for_distance(const RegionGraph& graph, const CountingNumbers& numbers,
                            double distance);

}  // namespace normprod
