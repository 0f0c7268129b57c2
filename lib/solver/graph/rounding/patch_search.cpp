#include "graph/rounding/patch_search.h"

#include "graph/rounding/elimination.h"
#include "graph/traversal.h"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace normprod::graph {
namespace {

constexpr int largest_patch = 128;

/// The variables nearest to the centre. Hubs stay out, as their factors would be most of the work.
std::vector<int> patch_around(const FactorGraph& model, const Groups<int>& factors, int centre) {
  constexpr std::size_t hub_degree = 1000;
  constexpr std::size_t most_factors = 8 * largest_patch;
  std::vector<int> patch;
  std::size_t factor_count = 0;
  const auto reach = [&](int variable) {
    if (factors[variable].size() > hub_degree || std::ssize(patch) == largest_patch ||
        factor_count > most_factors || std::ranges::find(patch, variable) != patch.end()) {
      return;
    }
    patch.push_back(variable);
    factor_count += factors[variable].size();
  };
  reach(centre);
  // By index, as the patch grows.
  for (std::size_t next = 0; next < patch.size(); ++next) {  // NOLINT(modernize-loop-convert)
    for (const int factor : factors[patch[next]]) std::ranges::for_each(model.scope(factor), reach);
  }
  return patch;
}

}  // namespace

PatchSearch::PatchSearch(const FactorGraph& model)
    : model_(model), factors_(factors_by_variable(model, [](int /*factor*/) { return true; })) {}

std::size_t PatchSearch::improve(Labeling& labeling, const Progress& progress) {
  constexpr int rounds = 4;
  // Patches that are solved at the same time should seldom meet.
  const int at_once = std::clamp(model_.variable_count() / (2 * largest_patch), 1, 128);
  std::vector<int> centres(at_once);
  std::vector<Elimination> results(at_once);
  std::size_t work = 0;
  for (int round = 0; round < rounds && !progress.stopped(); ++round) {
    for (int& centre : centres) centre = random_.below(model_.variable_count());
    tbb::parallel_for(0, at_once, [&](int k) {
      results[k] =
          eliminate(model_, factors_, patch_around(model_, factors_, centres[k]), labeling);
    });
    for (const Elimination& result : results) {
      apply_if_better(result.best, labeling);
      work += result.work;
    }
  }
  return work;
}

/// An earlier move may have changed what this one took as fixed.
void PatchSearch::apply_if_better(const Evidence& move, Labeling& labeling) const {
  Evidence undo;
  std::vector<int> touched;
  for (const Observation& wanted : move) {
    if (labeling[wanted.variable] == wanted.state) continue;
    undo.push_back({wanted.variable, labeling[wanted.variable]});
    touched.insert(touched.end(), factors_[wanted.variable].begin(),
                   factors_[wanted.variable].end());
  }
  std::ranges::sort(touched);
  touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
  const auto energy_after = [&](const Evidence& changes) {
    for (const Observation& change : changes) labeling[change.variable] = change.state;
    double sum = 0;
    for (const int factor : touched) sum += model_.energies(factor)[model_.entry(factor, labeling)];
    return sum;
  };
  const double before = energy_after({});
  if (energy_after(move) > before) energy_after(undo);
}

}  // namespace normprod::graph
