#include "graph/messages/marginal.h"

#include "graph/messages/softmin.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graph/messages/marginal.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace normprod::graph::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Lanes = hn::ScalableTag<double>;
using Vector = hn::Vec<Lanes>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(Lanes()));

struct Least {
  static constexpr double identity = infinity;
  static double join(double a, double b) { return std::min(a, b); }
  static Vector join_lanes(Vector a, Vector b) { return hn::Min(a, b); }
  static double across(Vector all) { return hn::GetLane(hn::MinOfLanes(Lanes(), all)); }
};

struct Sum {
  static constexpr double identity = 0;
  static double join(double a, double b) { return a + b; }
  static Vector join_lanes(Vector a, Vector b) { return hn::Add(a, b); }
  static double across(Vector all) { return hn::GetLane(hn::SumOfLanes(Lanes(), all)); }
};

/// Joins the parent's entries that belong to each entry of the child.
template <class Join>
HWY_INLINE void reduce(const Projection& onto, const double* HWY_RESTRICT parent,
                       double* HWY_RESTRICT child) {
  if (onto.is_binary_pair()) {
    child[0] = Join::join(parent[0], parent[3 - onto.stride]);
    child[1] = Join::join(parent[onto.stride], parent[3]);
    return;
  }
  std::fill_n(child, onto.child_size, Join::identity);
  if (onto.stride < std::max(lanes, 4)) {
    onto.for_each([&](int entry, int state)
                      HWY_ATTR { child[state] = Join::join(child[state], parent[entry]); });
    return;
  }
  // Long runs of entries share a state.
  for (int first = 0; first < onto.parent_size;) {
    for (int state = 0; state < onto.child_size; ++state, first += onto.stride) {
      Vector joined = hn::Set(Lanes(), Join::identity);
      int k = 0;
      for (; k + lanes <= onto.stride; k += lanes) {
        joined = Join::join_lanes(joined, hn::LoadU(Lanes(), parent + first + k));
      }
      double rest = child[state];
      for (; k < onto.stride; ++k) rest = Join::join(rest, parent[first + k]);
      child[state] = Join::join(rest, Join::across(joined));
    }
  }
}

std::size_t padded(std::size_t count) { return (count + lanes - 1) / lanes * lanes; }

/// As `Boltzmann` does, it gives 0 for a negligible exponent and for NaN.
void exponentiate(double* values, std::size_t count) {
  const Vector cutoff = hn::Set(Lanes(), Boltzmann::negligible);
  for (std::size_t k = 0; k < count; k += lanes) {
    const Vector exponent = hn::LoadU(Lanes(), values + k);
    const auto counts = hn::And(hn::Gt(exponent, cutoff), hn::FirstN(Lanes(), count - k));
    const Vector weight = hn::Exp(Lanes(), hn::IfThenElseZero(counts, exponent));
    hn::StoreU(hn::IfThenElseZero(counts, weight), Lanes(), values + k);
  }
}

/// A sum is at least 1, unless its least energy is infinite; then its logarithm does not matter.
void take_logarithms(double* sums, std::size_t count) {
  const Vector one = hn::Set(Lanes(), 1);
  for (std::size_t k = 0; k < count; k += lanes) {
    const Vector sum =
        hn::IfThenElseZero(hn::FirstN(Lanes(), count - k), hn::LoadU(Lanes(), sums + k));
    hn::StoreU(hn::Log(Lanes(), hn::Max(sum, one)), Lanes(), sums + k);
  }
}

void softmin_marginals(std::span<const MarginalRequest> requests, double* marginals,
                       Scratch& scratch) {
  const std::size_t size = requests.front().onto.child_size;
  std::size_t entries = 0;
  bool is_soft = false;
  for (std::size_t k = 0; k < requests.size(); ++k) {
    reduce<Least>(requests[k].onto, requests[k].energies, marginals + k * size);
    entries += requests[k].onto.parent_size;
    is_soft |= requests[k].temperature > 0;
  }
  if (!is_soft) return;

  double* const weights = scratch.take<double>(padded(entries) + padded(requests.size() * size));
  double* const sums = weights + padded(entries);
  for (std::size_t k = 0, first = 0; k < requests.size(); first += requests[k++].onto.parent_size) {
    const double* HWY_RESTRICT energies = requests[k].energies;
    const double* HWY_RESTRICT least = marginals + k * size;
    double* HWY_RESTRICT exponents = weights + first;
    const double slope = Boltzmann(requests[k].temperature).slope();
    requests[k].onto.for_each([=](int entry, int state) HWY_ATTR {
      exponents[entry] = slope * (energies[entry] - least[state]);
    });
  }
  exponentiate(weights, entries);
  for (std::size_t k = 0, first = 0; k < requests.size(); first += requests[k++].onto.parent_size) {
    reduce<Sum>(requests[k].onto, weights + first, sums + k * size);
  }
  take_logarithms(sums, requests.size() * size);
  for (std::size_t k = 0; k < requests.size(); ++k) {
    for (std::size_t at = k * size; at < (k + 1) * size; ++at) {
      marginals[at] -= requests[k].temperature * sums[at];
    }
  }
}

}  // namespace
}  // namespace normprod::graph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::graph {

HWY_EXPORT(softmin_marginals);

void softmin_marginals(std::span<const MarginalRequest> requests, double* marginals,
                       Scratch& scratch) {
  if (!requests.empty()) HWY_DYNAMIC_DISPATCH(softmin_marginals)(requests, marginals, scratch);
}

}  // namespace normprod::graph
#endif
