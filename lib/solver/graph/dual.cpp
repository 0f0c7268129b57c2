#include "graph/dual.h"

#include "graph/marginal.h"

#include <normprod/model/rounding.h>

#include <algorithm>

namespace normprod::graph {
namespace {

/// Lowers a softmin of `count` entries by more than the rounding of its sum, of `exp` and `log`,
/// and of the counting numbers and their shares.
double safely_below(double value, double temperature, int count) {
  constexpr double ulps = 128;
  constexpr double per_entry = 16 * std::numeric_limits<double>::epsilon();
  return lowered(value, ulps) - temperature * per_entry * (count + ulps);
}

}  // namespace

Dual::Dual(const MessagePassing& messages, const CountingNumbers& numbers)
    : messages_(messages),
      numbers_(numbers),
      short_form_(messages.numbers().links.empty() && !numbers_.links.empty()) {}

double Dual::at(double epsilon) const {
  const auto value = [&](int region, Scratch& scratch) {
    return region_value(region, epsilon, scratch);
  };
  return add_down(messages_.graph().constant(),
                  reduce_regions(messages_.graph(), 0.0, value, add_down));
}

double Dual::region_value(int region, double epsilon, Scratch& scratch) const {
  const Links& links = messages_.links();
  const auto net_number = [&](int parent) {
    double sum = numbers_.regions[parent];
    for (const int link : links.down(parent)) sum += numbers_.conditional(link);
    return sum;
  };
  // The part of a term that goes with one of its numbers.
  const auto share = [&](double number, int owner) {
    return short_form_ && !links.down(owner).empty() ? number / net_number(owner) : 1;
  };

  const std::span<const double> term = messages_.term(region);
  const int size = static_cast<int>(term.size());
  double* sum = scratch.take(3 * term.size());
  double* marginal = sum + size;
  const double own_share = share(numbers_.regions[region], region);
  std::ranges::transform(term, sum, [&](double value) { return own_share * value; });

  for (const int link : links.up(region)) {
    if (numbers_.conditional(link) == 0) continue;
    const int parent = messages_.graph().links()[link].parent;
    const double* energies = messages_.term(parent).data();
    const double* extra = messages_.conditional(link);
    const double link_share = share(numbers_.links[link], parent);
    const auto energy = [&](int entry) {
      return short_form_ || energies[entry] == infinity ? link_share * energies[entry]
                                                        : -extra[entry];
    };
    const Projection onto = links.projection(link);
    const double temperature = epsilon * numbers_.links[link];
    softmin_marginal(onto, energy, temperature, marginal, marginal + size);
    for (int state = 0; state < size; ++state) {
      sum[state] =
          add_down(sum[state], safely_below(marginal[state], temperature, onto.parent_size));
    }
  }
  const double temperature = epsilon * numbers_.regions[region];
  return safely_below(softmin({sum, term.size()}, temperature), temperature, size);
}

}  // namespace normprod::graph
