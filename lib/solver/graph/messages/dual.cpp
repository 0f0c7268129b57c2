#include "graph/messages/dual.h"

#include "graph/messages/softmin.h"

#include <normprod/core/rounding.h>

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

/// The part of a region's term that goes with one of the numbers that make up its c̄.
double Dual::share(double number, int region) const {
  const std::span<const int> links = messages_.links().down(region);
  if (!short_form_ || links.empty()) return 1;
  double net = numbers_.regions[region];
  for (const int link : links) net += numbers_.links[link];
  return number / net;
}

double Dual::region_value(int region, double epsilon, Scratch& scratch) const {
  const std::span<const double> term = messages_.term(region);
  const int size = static_cast<int>(term.size());
  const double own_share = share(numbers_.regions[region], region);
  const std::span<double> sum(scratch.take<double>(2 * term.size()), term.size());
  std::ranges::transform(term, sum.begin(), [&](double value) { return own_share * value; });
  for (const int link : messages_.links().up(region)) {
    if (numbers_.conditional(link) != 0) add_conditional(link, epsilon, sum, sum.data() + size);
  }
  const double temperature = epsilon * numbers_.regions[region];
  return safely_below(softmin(sum, temperature), temperature, size);
}

void Dual::add_conditional(int link, double epsilon, std::span<double> sum,
                           double* marginal) const {
  const int parent = messages_.graph().links()[link].parent;
  const std::span<const double> term = messages_.term(parent);
  const double* own = messages_.conditional(link);
  const double link_share = share(numbers_.links[link], parent);
  Worker& worker = workers_.local();
  double* energies = worker.table.take<double>(term.size());
  for (std::size_t entry = 0; entry < term.size(); ++entry) {
    energies[entry] =
        short_form_ || term[entry] == infinity ? link_share * term[entry] : -own[entry];
  }
  const MarginalRequest request{messages_.links().projection(link), energies,
                                epsilon * numbers_.links[link]};
  softmin_marginals({&request, 1}, marginal, worker.kernel);
  for (std::size_t state = 0; state < sum.size(); ++state) {
    sum[state] = add_down(
        sum[state], safely_below(marginal[state], request.temperature, request.onto.parent_size));
  }
}

}  // namespace normprod::graph
