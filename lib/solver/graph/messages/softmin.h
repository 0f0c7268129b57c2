#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

// softmin_T f = −T ln Σ exp(−f / T), and min f at T = 0: the (1/ε)-norm, in energies.
namespace normprod::graph {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// exp(−excess / T), for excess ≥ 0.
class Boltzmann {
 public:
  /// A sum with 1 loses the weight of an exponent below this.
  static constexpr double negligible = -37;

  explicit Boltzmann(double temperature)
      : slope_(-1 / std::max(temperature, std::numeric_limits<double>::min())) {}

  /// 0 if negligible, and for the NaN that ∞ − ∞ gives.
  double operator()(double excess) const {
    const double exponent = excess * slope_;
    return exponent > negligible ? std::exp(exponent) : 0;
  }

  double slope() const { return slope_; }

 private:
  double slope_;
};

inline double softmin(std::span<const double> values, double temperature) {
  const double least = std::ranges::min(values);
  if (temperature == 0) return least;
  const Boltzmann weight(temperature);
  double sum = 0;
  for (const double value : values) sum += weight(value - least);
  return least - temperature * std::log(sum);
}

/// Turns energies into probabilities ∝ exp(−energy / T).
inline void to_probabilities(std::span<double> values, double temperature) {
  const double least = std::ranges::min(values);
  const Boltzmann weight(temperature);
  double sum = 0;
  for (double& value : values) sum += value = weight(value - least);
  for (double& value : values) value /= sum;
}

}  // namespace normprod::graph
