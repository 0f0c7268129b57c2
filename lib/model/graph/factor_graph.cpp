#include <normprod/model/factor_graph.h>

#include <normprod/core/require.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace normprod {
namespace {

void require_variable(const FactorGraph& model, int variable) {
  require(variable >= 0 && variable < model.variable_count(),
          "there is no variable {}: the model has {}, numbered from 0", variable,
          model.variable_count());
}

}  // namespace

FactorGraph::FactorGraph(std::vector<int> sizes) : sizes_(std::move(sizes)) {
  require(sizes_.size() <= max_count, "a model takes at most {} variables", max_count);
  for (int variable = 0; variable < variable_count(); ++variable) {
    require(size(variable) >= 1 && size(variable) <= max_count,
            "variable {} has {} states, and must have 1 to {}", variable, size(variable),
            max_count);
  }
}

int FactorGraph::table_size(std::span<const int> scope) const {
  require(scope.size() <= max_order, "a factor takes at most {} variables", max_order);
  std::int64_t entries = 1;
  for (const int variable : scope) {
    require_variable(*this, variable);
    require(std::ranges::count(scope, variable) == 1, "variable {} is twice in one factor",
            variable);
    entries *= size(variable);
    require(entries <= max_table_size, "a table is too large: the limit is {} entries",
            max_table_size);
  }
  return static_cast<int>(entries);
}

void FactorGraph::validate_factor(std::span<const int> scope,
                                  std::span<const double> energies) const {
  const std::size_t entries = table_size(scope);
  require(energies.size() == entries, "a table has {} entries, but its variables need {}",
          energies.size(), entries);
  for (const double value : energies) {
    require(std::abs(value) <= max_magnitude || value == std::numeric_limits<double>::infinity(),
            "an energy is {}; energies must be numbers within ±{}, or infinity to forbid an entry",
            value, max_magnitude);
  }
}

int FactorGraph::add_factor(std::span<const int> scope, std::span<const double> energies) {
  // A region graph holds its variables as factors too.
  require(factor_count() < 2 * max_count, "the model has too many factors");
  validate_factor(scope, energies);
  scopes_.insert(scopes_.end(), scope.begin(), scope.end());
  energies_.insert(energies_.end(), energies.begin(), energies.end());
  scope_starts_.push_back(scopes_.size());
  table_starts_.push_back(energies_.size());
  return factor_count() - 1;
}

void validate(const FactorGraph& model, const Observation& observation) {
  require_variable(model, observation.variable);
  require(observation.state >= 0 && observation.state < model.size(observation.variable),
          "variable {} has no state {}: it has {}, numbered from 0", observation.variable,
          observation.state, model.size(observation.variable));
}

double energy(const FactorGraph& model, std::span<const int> labeling) {
  require(std::ssize(labeling) == model.variable_count(),
          "a labeling needs one state for each variable");
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    validate(model, {variable, labeling[variable]});
  }
  long double sum = 0;
  for (int factor = 0; factor < model.factor_count(); ++factor) {
    sum += model.energies(factor)[model.entry(factor, labeling)];
  }
  return static_cast<double>(sum);
}

}  // namespace normprod
