#include "gaussian/duality.h"

#include <normprod/core/rounding.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gaussian/duality.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace normprod::gaussian::HWY_NAMESPACE {
namespace {

/// Covers the rounding in one pixel's net force, as a share of the sum of its terms' sizes.
constexpr double force_rounding = 2e-15;

/// On each edge of one row. The first and the last stay 0, for edges that are not there.
struct Forces {
  explicit Forces(int width) : force(width + 2), size(width + 2) {}

  /// Of the edges from `labels` to those `next` further on. Returns twice their energy.
  double measure(const float* labels, std::size_t next, const float* weights, const float* steps,
                 int count) {
    double* forces = &force[1];
    double* sizes = &size[1];
    double energy = 0;
#pragma omp simd reduction(+ : energy)
    for (int x = 0; x < count; ++x) {
      const double rise = double{labels[x + next]} - labels[x];
      const double strain = rise - steps[x];
      forces[x] = weights[x] * strain;
      sizes[x] = weights[x] * (std::abs(rise) + std::abs(steps[x]));
      energy += forces[x] * strain;
    }
    return energy;
  }

  std::vector<double> force;
  std::vector<double> size;
};

/// Twice the energy, and twice the gap, of some rows.
std::pair<double, double> sum_rows(const GaussianProblem& problem, const Optima& optima, int top,
                                   int end) {
  const int width = problem.width;
  const std::vector<float> no_targets(width);
  Forces above(width);
  Forces below(width);
  Forces beside(width);
  const auto measure_below = [&](int y) {
    if (y + 1 == problem.height) {
      below = Forces(width);
      return 0.0;
    }
    const std::size_t first = static_cast<std::size_t>(y) * width;
    const std::size_t edge = problem.pixels() + first;
    return below.measure(&optima.of_columns[first], width, &problem.edge_weights[edge],
                         &problem.steps[edge], width);
  };
  if (top > 0) measure_below(top - 1);

  double energy = 0;
  double gap = 0;
  for (int y = top; y < end; ++y) {
    const std::size_t first = static_cast<std::size_t>(y) * width;
    const float* labels = &optima.of_columns[first];
    const float* row_labels = &optima.of_rows[first];
    const float* weights = &problem.edge_weights[first];
    const float* steps = &problem.steps[first];
    const float* precisions = &problem.precisions[first];
    const float* targets = problem.targets.empty() ? no_targets.data() : &problem.targets[first];
    std::swap(above, below);
    energy += measure_below(y);
    beside.measure(row_labels, 1, weights, steps, width - 1);
#pragma omp simd reduction(+ : energy, gap)
    for (int x = 0; x < width - 1; ++x) {
      const double rise = double{labels[x + 1]} - labels[x];
      const double dissent = rise - (double{row_labels[x + 1]} - row_labels[x]);
      energy += weights[x] * (rise - steps[x]) * (rise - steps[x]);
      gap += weights[x] * dissent * dissent;
    }
#pragma omp simd reduction(+ : energy, gap)
    for (int x = 0; x < width; ++x) {
      const double offset = double{labels[x]} - targets[x];
      const double own = precisions[x] * offset;
      const double net =
          own + beside.force[x] - beside.force[x + 1] + above.force[x + 1] - below.force[x + 1];
      const double sizes = std::abs(own) + beside.size[x] + beside.size[x + 1] + above.size[x + 1] +
                           below.size[x + 1];
      const double most = std::abs(net) + force_rounding * sizes;
      energy += own * offset;
      gap += most * most / precisions[x];
    }
  }
  return {energy, gap};
}

}  // namespace
}  // namespace normprod::gaussian::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::gaussian {

HWY_EXPORT(sum_rows);

Figures evaluate(const GaussianProblem& problem, const Optima& optima) {
  constexpr int band = 32;
  using Sums = std::pair<double, double>;
  const auto [energy, gap] = tbb::parallel_deterministic_reduce(
      tbb::blocked_range(0, problem.height, band), Sums(),
      [&](tbb::blocked_range<int> rows, Sums /*none*/) {
        return HWY_DYNAMIC_DISPATCH(sum_rows)(problem, optima, rows.begin(), rows.end());
      },
      [](Sums a, Sums b) { return Sums(a.first + b.first, a.second + b.second); });
  // No term is negative, so each sum is right to within as many roundings as a band has terms.
  const double ulps = 4.0 * band * problem.width + 64;
  return {energy / 2, add_down(lowered(energy, ulps), lowered(-gap, ulps)) / 2};
}

}  // namespace normprod::gaussian
#endif
