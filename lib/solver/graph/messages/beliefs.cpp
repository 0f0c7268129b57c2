#include "graph/messages/beliefs.h"

#include "graph/messages/marginal.h"
#include "graph/statistics.h"

#include <algorithm>
#include <numeric>

namespace normprod::graph {
namespace {

/// Σ probability × energy, where 0 × ∞ = 0.
double expectation(std::span<const double> probabilities, const double* energies) {
  double sum = 0;
  for (std::size_t entry = 0; entry < probabilities.size(); ++entry) {
    if (probabilities[entry] > 0) sum += probabilities[entry] * energies[entry];
  }
  return sum;
}

double entropy(std::span<const double> probabilities) {
  double sum = 0;
  for (const double probability : probabilities) {
    if (probability > 0) sum -= probability * std::log(probability);
  }
  return sum;
}

}  // namespace

Beliefs::Beliefs(const MessagePassing& messages)
    : messages_(messages), probabilities_(messages.graph().regions().all_energies().size()) {}

void Beliefs::update(double epsilon) {
  for_each_region(messages_.graph(), [&](int region, Scratch& /*scratch*/) {
    const std::span<double> belief =
        messages_.graph().regions().part(std::span(probabilities_), region);
    to_probabilities(belief, messages_.belief_energies(region, epsilon, belief.data()));
  });
}

double Beliefs::residual() const {
  const auto disagreement = [&](int region, Scratch& scratch) {
    if (messages_.links().up(region).empty()) return 0.0;
    const std::span<const double> own = of(region);
    double* marginal = scratch.take<double>(3 * own.size());
    double* least = marginal + own.size();
    double* most = least + own.size();
    std::ranges::copy(own, least);
    std::ranges::copy(own, most);
    double widest = 0;
    for (const int link : messages_.links().up(region)) {
      const int parent = messages_.graph().links()[link].parent;
      sum_marginal(messages_.links().projection(link), of(parent), marginal);
      for (std::size_t state = 0; state < own.size(); ++state) {
        least[state] = std::min(least[state], marginal[state]);
        most[state] = std::max(most[state], marginal[state]);
        widest = std::max(widest, most[state] - least[state]);
      }
    }
    return widest;
  };
  return reduce_regions(messages_.graph(), 0.0, disagreement,
                        [](double a, double b) { return std::max(a, b); });
}

double Beliefs::expected_energy() const {
  const RegionGraph& graph = messages_.graph();
  const auto energy = [&](int region, Scratch& /*scratch*/) {
    return expectation(of(region), graph.regions().energies(region).data());
  };
  return graph.constant() + reduce_regions(graph, 0.0, energy, std::plus());
}

double Beliefs::free_energy(double epsilon) const {
  const RegionGraph& graph = messages_.graph();
  const CountingNumbers net = net_numbers(graph, messages_.numbers());
  const auto correction = [&](int region, Scratch& scratch) {
    double sum = -epsilon * net.regions[region] * entropy(of(region));
    const std::span<double> marginal(scratch.take<double>(of(region).size()), of(region).size());
    for (const int link : messages_.links().up(region)) {
      sum_marginal(messages_.links().projection(link), of(graph.links()[link].parent),
                   marginal.data());
      sum += expectation(marginal, messages_.message(link)) -
             expectation(of(region), messages_.message(link));
    }
    return sum;
  };
  return expected_energy() + reduce_regions(graph, 0.0, correction, std::plus());
}

double Beliefs::upper_bound(double epsilon) const {
  const RegionGraph& graph = messages_.graph();
  if (!graph.is_factor_graph()) return infinity;
  const CountingNumbers net = net_numbers(graph, messages_.numbers());
  const auto energy = [&](int region, Scratch& scratch) {
    // The repaired beliefs agree only to within rounding, which this margin covers.
    const std::span<const double> energies = graph.regions().energies(region);
    const double temperature = epsilon * net.regions[region];
    const double reach = std::abs(std::ranges::min(energies)) + finite_spread(energies) +
                         10 * std::abs(temperature) * std::log(energies.size());
    return repaired_free_energy(region, temperature, scratch) + 1e-13 * reach;
  };
  return graph.constant() + reduce_regions(graph, 0.0, energy, std::plus());
}

/// Scales down the slices that exceed a variable's belief, and spreads the missing mass as the
/// product of the variables' shortfalls.
double Beliefs::repaired_free_energy(int region, double temperature, Scratch& scratch) const {
  const RegionGraph& graph = messages_.graph();
  const std::size_t size = of(region).size();
  const std::span<double> repaired(scratch.take<double>(3 * size), size);
  const std::span<double> filler(repaired.data() + size, size);
  double* ratio = filler.data() + size;
  std::ranges::copy(of(region), repaired.begin());

  const std::span<const int> links = messages_.links().down(region);
  for (const int link : links) {
    const std::span<const double> target = of(graph.links()[link].child);
    const Projection onto = messages_.links().projection(link);
    sum_marginal(onto, repaired, ratio);
    for (int state = 0; state < onto.child_size; ++state) {
      ratio[state] = ratio[state] > target[state] ? target[state] / ratio[state] : 1;
    }
    onto.for_each([&](int entry, int state) { repaired[entry] *= ratio[state]; });
  }

  const double missing = 1 - std::reduce(repaired.begin(), repaired.end());
  std::ranges::fill(filler, links.empty() ? 0 : std::max(missing, 0.0));
  for (const int link : links) {
    const std::span<const double> target = of(graph.links()[link].child);
    const Projection onto = messages_.links().projection(link);
    sum_marginal(onto, repaired, ratio);
    double total = std::numeric_limits<double>::min();
    for (int state = 0; state < onto.child_size; ++state) {
      total += ratio[state] = std::max(target[state] - ratio[state], 0.0);
    }
    onto.for_each([&](int entry, int state) { filler[entry] *= ratio[state] / total; });
  }
  std::ranges::transform(repaired, filler, repaired.begin(), std::plus());
  const double energy = expectation(repaired, graph.regions().energies(region).data());
  return temperature == 0 ? energy : energy - temperature * entropy(repaired);
}

}  // namespace normprod::graph
