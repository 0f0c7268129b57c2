#pragma once

#include <normprod/model/factor_graph.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace normprod::testing {

struct GraphRecipe {
  int variables = 6;
  int factors = 8;
  int most_states = 3;
  int least_order = 0;
  int most_order = 3;
  double scale = 2;
  double forbidden_share = 0;
};

inline void add_random_factor(FactorGraph& model, const std::vector<int>& scope,
                              const GraphRecipe& recipe, std::mt19937& random) {
  std::uniform_real_distribution uniform;
  std::vector<double> table(model.table_size(scope));
  for (double& energy : table) {
    const bool forbidden = table.size() > 1 && uniform(random) < recipe.forbidden_share;
    energy = forbidden ? HUGE_VAL : recipe.scale * (2 * uniform(random) - 1);
  }
  model.add_factor(scope, table);
}

/// Scopes come in any order and may repeat, and one variable in eight has a single state.
inline FactorGraph random_graph(const GraphRecipe& recipe, std::mt19937& random) {
  std::vector<int> sizes(recipe.variables);
  for (int& size : sizes) {
    size = random() % 8 == 0 ? 1 : std::uniform_int_distribution(2, recipe.most_states)(random);
  }
  FactorGraph model(sizes);
  for (int factor = 0; factor < recipe.factors; ++factor) {
    std::vector<int> scope(recipe.variables);
    std::iota(scope.begin(), scope.end(), 0);
    std::ranges::shuffle(scope, random);
    scope.resize(std::uniform_int_distribution(recipe.least_order, recipe.most_order)(random));
    add_random_factor(model, scope, recipe, random);
  }
  return model;
}

/// Each factor joins one or two new variables to an earlier one.
inline FactorGraph random_tree(const GraphRecipe& recipe, std::mt19937& random) {
  FactorGraph model =
      random_graph({recipe.variables, recipe.variables, recipe.most_states, 1, 1}, random);
  for (int next = 1; next < recipe.variables;) {
    std::vector<int> scope{static_cast<int>(random() % next)};
    scope.push_back(next++);
    if (next < recipe.variables && random() % 3 == 0) scope.push_back(next++);
    std::ranges::shuffle(scope, random);
    add_random_factor(model, scope, recipe, random);
  }
  return model;
}

/// What trying every labeling tells, of the distribution ∝ exp(−energy / ε).
struct Enumeration {
  double least_energy = HUGE_VAL;
  double log_z = 0;
  std::vector<std::vector<double>> marginals;

  explicit Enumeration(const FactorGraph& model, const Evidence& evidence = {},
                       double epsilon = 1) {
    for_each(model, evidence, [&](const Labeling& /*labeling*/, double energy) {
      least_energy = std::min(least_energy, energy);
    });
    for (const int size : model.sizes()) marginals.emplace_back(size);
    double total = 0;
    for_each(model, evidence, [&](const Labeling& labeling, double energy) {
      const double weight = std::exp((least_energy - energy) / epsilon);
      total += weight;
      for (std::size_t i = 0; i < labeling.size(); ++i) marginals[i][labeling[i]] += weight;
    });
    for (std::vector<double>& marginal : marginals) {
      for (double& probability : marginal) probability /= total;
    }
    log_z = std::log(total) - least_energy / epsilon;
  }

  bool feasible() const { return std::isfinite(least_energy); }

 private:
  template <class Visit>
  static void for_each(const FactorGraph& model, const Evidence& evidence, Visit visit) {
    Labeling labeling(model.variable_count());
    const auto holds = [&](Observation seen) { return labeling[seen.variable] == seen.state; };
    for (int carry = 0; carry < model.variable_count();) {
      if (std::ranges::all_of(evidence, holds)) visit(labeling, energy(model, labeling));
      for (carry = 0; carry < model.variable_count() && ++labeling[carry] == model.size(carry);) {
        labeling[carry++] = 0;
      }
    }
  }
};

/// NaN if there is one.
inline double largest_difference(const std::vector<std::vector<double>>& a,
                                 const std::vector<std::vector<double>>& b) {
  double largest = a.size() == b.size() ? 0 : NAN;
  for (std::size_t variable = 0; variable < a.size(); ++variable) {
    for (std::size_t state = 0; state < a[variable].size(); ++state) {
      const double difference = std::abs(a[variable][state] - b.at(variable).at(state));
      if (difference > largest || std::isnan(difference)) largest = difference;
    }
  }
  return largest;
}

}  // namespace normprod::testing
