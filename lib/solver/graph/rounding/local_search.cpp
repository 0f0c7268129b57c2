#include "graph/rounding/local_search.h"

#include "graph/messages/links.h"
#include "graph/statistics.h"
#include "graph/tuning.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace normprod::graph {
namespace {

/// A state drawn with probability ∝ exp(−cost / temperature). Overwrites the costs.
int draw_state(std::span<double> costs, double temperature, Random& random) {
  if (costs.size() == 2) {
    const bool cheaper = costs[1] < costs[0];
    const double odds = Boltzmann(temperature)(std::abs(costs[1] - costs[0]));
    return static_cast<int>(cheaper != (random.fraction() * (1 + odds) < odds));
  }
  const double least = std::ranges::min(costs);
  const Boltzmann weight(temperature);
  double sum = 0;
  for (double& cost : costs) cost = sum += weight(cost - least);
  return static_cast<int>(std::ranges::upper_bound(costs, random.fraction() * sum) - costs.begin());
}

int cheapest_state(std::span<const double> costs, int current) {
  const auto cheapest = std::ranges::min_element(costs);
  return *cheapest < costs[current] ? static_cast<int>(cheapest - costs.begin()) : current;
}

}  // namespace

LocalSearch::LocalSearch(const FactorGraph& model) : model_(model), entries_(model.factor_count()) {
  uses_ = {model.variable_count(), [&](auto add) {
             for (int factor = 0; factor < model.factor_count(); ++factor) {
               for (const int variable : model.scope(factor)) {
                 add(variable, Use{factor, stride_of(model, model.scope(factor), variable)});
               }
             }
           }};
  const Groups<int> factors(model.variable_count(), [&](auto add) {
    for (int variable = 0; variable < model.variable_count(); ++variable) {
      for (const Use& use : uses_[variable]) add(variable, use.factor);
    }
  });
  std::vector<std::size_t> work(model.variable_count());
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    work[variable] = uses_[variable].size() * model.size(variable);
  }
  schedule_ = {factors, model.factor_count(), work};
}

void LocalSearch::load(const Labeling& labeling) {
  for (int factor = 0; factor < std::ssize(entries_); ++factor) {
    entries_[factor] = model_.entry(factor, labeling);
  }
}

/// The energy of the factors on a variable, for each of its states.
std::span<double> LocalSearch::costs(int variable, int current, Scratch& scratch) const {
  const int size = model_.size(variable);
  const std::span<double> costs(scratch.take<double>(size), size);
  std::ranges::fill(costs, 0);
  for (const Use& use : uses_[variable]) {
    const double* slice = &model_.energies(use.factor)[entries_[use.factor] - current * use.stride];
    for (int state = 0; state < size; ++state) costs[state] += slice[state * use.stride];
  }
  return costs;
}

/// True if a variable changed.
bool LocalSearch::sweep(Labeling& labeling, double temperature, const Progress& progress) {
  const std::uint64_t seed = random_.next();
  std::atomic<bool> changed = false;
  const auto visit_block = [&](std::span<const int> variables) {
    Scratch& scratch = scratch_.local();
    Random random(Random(seed + variables[0]).next());
    bool changed_here = false;
    for (const int variable : variables) {
      const int current = labeling[variable];
      const std::span<double> cost = costs(variable, current, scratch);
      const int next =
          temperature > 0 ? draw_state(cost, temperature, random) : cheapest_state(cost, current);
      if (next == current) continue;
      for (const Use& use : uses_[variable]) entries_[use.factor] += (next - current) * use.stride;
      labeling[variable] = next;
      changed_here = true;
    }
    if (changed_here) changed = true;
  };
  schedule_.run(visit_block, progress);
  return changed;
}

int LocalSearch::descend(Labeling& labeling, const Progress& progress) {
  constexpr int most_sweeps = 20;
  load(labeling);
  int sweeps = 1;
  while (sweep(labeling, 0, progress) && sweeps < most_sweeps && !progress.stopped()) ++sweeps;
  return sweeps;
}

/// Medians over the variables, of the changes that cost something; 0 if none does.
LocalSearch::MoveCosts LocalSearch::typical_move_costs(const Labeling& labeling) const {
  Scratch scratch;
  std::vector<double> moves;
  std::vector<double> cheapest;
  std::vector<double> ordinary;
  for (int variable = 0; variable < model_.variable_count(); ++variable) {
    const std::span<const double> cost = costs(variable, labeling[variable], scratch);
    const double now = cost[labeling[variable]];
    moves.clear();
    for (const double other : cost) {
      if (other > now && other < infinity) moves.push_back(other - now);
    }
    if (moves.empty()) continue;
    cheapest.push_back(std::ranges::min(moves));
    ordinary.push_back(median(moves).value_or(0));
  }
  return {median(cheapest).value_or(0), median(ordinary).value_or(0)};
}

void LocalSearch::anneal(Labeling& labeling, double heat, int sweeps, const Progress& progress) {
  load(labeling);
  const MoveCosts moves = typical_move_costs(labeling);
  const double frozen = tuning.primal.frozen * moves.cheapest;
  const double coolest = tuning.primal.coolest_start * moves.cheapest;
  const double hottest = tuning.primal.hottest_start * moves.ordinary;
  const double first = std::pow(coolest, 1 - heat) * std::pow(hottest, heat);
  for (int done = 0; done < sweeps && first > 0 && !progress.stopped(); ++done) {
    sweep(labeling, first * std::pow(frozen / first, 1.0 * done / sweeps), progress);
  }
  descend(labeling, progress);
}

bool LocalSearch::merge(Labeling& labeling, const Labeling& other) const {
  std::vector<bool> reached(labeling.size());
  std::vector<bool> counted(entries_.size());
  std::vector<int> patch;
  const auto reach = [&](int variable) {
    if (!reached[variable] && labeling[variable] != other[variable]) patch.push_back(variable);
    reached[variable] = true;
  };
  bool improved = false;
  for (int first = 0; first < model_.variable_count(); ++first) {
    patch.clear();
    reach(first);
    double gain = 0;
    // By index, as the patch grows.
    for (std::size_t next = 0; next < patch.size(); ++next) {  // NOLINT(modernize-loop-convert)
      for (const Use& use : uses_[patch[next]]) {
        if (counted[use.factor]) continue;
        counted[use.factor] = true;
        const std::span<const double> energies = model_.energies(use.factor);
        gain += energies[model_.entry(use.factor, labeling)] -
                energies[model_.entry(use.factor, other)];
        for (const int neighbour : model_.scope(use.factor)) reach(neighbour);
      }
    }
    if (gain <= 0) continue;
    for (const int variable : patch) labeling[variable] = other[variable];
    improved = true;
  }
  return improved;
}

}  // namespace normprod::graph
