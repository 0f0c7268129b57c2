// The nodes' beliefs, as a certificate reads them.

#if defined(NORMPROD_GRID_BELIEFS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_BELIEFS_INL_H
#undef NORMPROD_GRID_BELIEFS_INL_H
#else
#define NORMPROD_GRID_BELIEFS_INL_H
#endif

#include <normprod/core/chunks.h>

#include "grid/messages/semirings-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// A smaller belief counts as none. The engines clip costs, and leave a huge one this much.
constexpr float least_belief = 1e-12F;

/// One node's beliefs b in each lane, and −T ln b.
template <class V>
struct Marginal {
  V* probabilities;
  V* energies;

  /// Makes `given` sum to 1 in this precision, and returns T H(b).
  HWY_INLINE V read(const V* given, int labels, const SumProduct<V>& ring) const {
    V total = all<V>(0);
    for (int l = 0; l < labels; ++l) {
      total = hn::Add(total, probabilities[l] = hn::Max(given[l], all<V>(1e-30)));
    }
    const V scale = hn::Div(all<V>(1), total);
    V entropy = all<V>(0);
    for (int l = 0; l < labels; ++l) {
      probabilities[l] = hn::Mul(probabilities[l], scale);
      energies[l] = ring.cost(probabilities[l]);
      entropy = hn::MulAdd(probabilities[l], energies[l], entropy);
    }
    return entropy;
  }
};

/// Σ θ·b over the nodes, from the costs as given.
template <class Source>
Base expected_costs(std::span<const Source> costs, int labels, std::span<const float> beliefs) {
  return sum_chunks<Base>(costs.size() / labels, [&](std::size_t node, std::size_t end) HWY_ATTR {
    Base total;
    for (; node < end; ++node) {
      double mass = 0;
      double sum = 0;
      double magnitude = 0;
#pragma omp simd reduction(+ : mass, sum, magnitude)
      for (std::size_t k = node * labels; k < (node + 1) * labels; ++k) {
        const double term =
            beliefs[k] < least_belief ? 0 : beliefs[k] * static_cast<double>(costs[k]);
        mass += beliefs[k] < least_belief ? 0 : beliefs[k];
        sum += term;
        magnitude += std::abs(term);
      }
      total = total + Base{sum / mass, magnitude};
    }
    return total;
  });
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
