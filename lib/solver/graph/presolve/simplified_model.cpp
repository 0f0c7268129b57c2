#include "graph/presolve/simplified_model.h"

#include "graph/messages/links.h"
#include "graph/presolve/domains.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <numeric>

namespace normprod::graph {
namespace {

void propagate_or_throw(const FactorGraph& model, Domains& domains, std::string_view verdict) {
  if (const std::optional<int> factor = domains.propagate()) {
    throw InfeasibleModel(
        fmt::format("{}: every entry of factor {}, on the variables {}, is "
                    "forbidden or ruled out",
                    verdict, *factor, model.scope(*factor)));
  }
}

Groups<int> possible_states(const FactorGraph& model, const Evidence& evidence) {
  Domains domains(model);
  propagate_or_throw(model, domains, "the model is infeasible");
  for (const Observation& seen : evidence) {
    validate(model, seen);
    if (std::ranges::count(domains.states(seen.variable), seen.state) == 0) {
      throw InfeasibleModel(
          fmt::format("the evidence is infeasible: variable {} cannot be in state {}",
                      seen.variable, seen.state));
    }
    domains.keep_if(seen.variable, [&](int state) { return state == seen.state; });
  }
  propagate_or_throw(model, domains, "the evidence is infeasible");

  std::vector<int> sorted;
  return {model.variable_count(), [&](auto add) {
            for (int variable = 0; variable < model.variable_count(); ++variable) {
              sorted.assign(domains.states(variable).begin(), domains.states(variable).end());
              std::ranges::sort(sorted);
              for (const int state : sorted) add(variable, state);
            }
          }};
}

/// For each scope, the first one that equals it.
std::vector<int> first_equal(const Groups<int>& scopes) {
  std::vector<int> order;
  for (int factor = 0; factor < scopes.key_count(); ++factor) {
    if (scopes[factor].size() >= 2) order.push_back(factor);
  }
  tbb::parallel_sort(order, [&](int a, int b) {
    if (std::ranges::equal(scopes[a], scopes[b])) return a < b;
    return std::ranges::lexicographical_compare(scopes[a], scopes[b]);
  });
  std::vector<int> first(scopes.key_count());
  std::iota(first.begin(), first.end(), 0);
  for (std::size_t k = 1; k < order.size(); ++k) {
    if (std::ranges::equal(scopes[order[k]], scopes[order[k - 1]])) {
      first[order[k]] = first[order[k - 1]];
    }
  }
  return first;
}

}  // namespace

SimplifiedModel::SimplifiedModel(const FactorGraph& model, const Evidence& evidence)
    : model_(model), states_(possible_states(model, evidence)) {
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    if (states_[variable].size() > 1) free_variables_.push_back(variable);
  }
}

RegionGraph SimplifiedModel::graph() const {
  std::vector<int> sizes;
  std::vector<int> renumbered(model_.variable_count(), -1);
  for (const int variable : free_variables_) {
    renumbered[variable] = static_cast<int>(sizes.size());
    sizes.push_back(static_cast<int>(states_[variable].size()));
  }
  std::vector<int> sorted;
  const Groups<int> scopes(model_.factor_count(), [&](auto add) {
    for (int factor = 0; factor < model_.factor_count(); ++factor) {
      sorted.assign(model_.scope(factor).begin(), model_.scope(factor).end());
      std::ranges::sort(sorted);
      for (const int variable : sorted) {
        if (renumbered[variable] >= 0) add(factor, renumbered[variable]);
      }
    }
  });

  RegionGraph graph(std::move(sizes));
  const std::vector<int> first = first_equal(scopes);
  std::vector<int> region_of(model_.factor_count());
  std::vector<double> table;
  for (int factor = 0; factor < model_.factor_count(); ++factor) {
    restrict_table(factor, scopes[factor], table);
    if (first[factor] == factor) {
      region_of[factor] = graph.region_count();
      graph.add_factor(scopes[factor], table);
    } else {
      graph.add_energies(region_of[first[factor]], table);
    }
  }
  return graph;
}

/// The factor's entries that remain, as a table on the graph's variables `scope`.
void SimplifiedModel::restrict_table(int factor, std::span<const int> scope,
                                     std::vector<double>& table) const {
  const std::span<const int> whole = model_.scope(factor);
  int fixed_part = 0;
  for (const int variable : whole) {
    const std::span<const int> states = states_[variable];
    fixed_part = fixed_part * model_.size(variable) + (states.size() == 1 ? states[0] : 0);
  }
  table.clear();
  const auto append = [&](const auto& self, std::size_t depth, int entry) -> void {
    if (depth == scope.size()) return table.push_back(model_.energies(factor)[entry]);
    const int variable = free_variables_[scope[depth]];
    const int stride = stride_of(model_, whole, variable);
    for (const int state : states_[variable]) self(self, depth + 1, entry + state * stride);
  };
  append(append, 0, fixed_part);
}

Labeling SimplifiedModel::expand(std::span<const int> labeling) const {
  Labeling whole(model_.variable_count());
  for (int variable = 0, next = 0; variable < model_.variable_count(); ++variable) {
    whole[variable] = states_[variable][states_[variable].size() == 1 ? 0 : labeling[next++]];
  }
  return whole;
}

std::vector<std::vector<double>> SimplifiedModel::expand(
    const std::vector<std::vector<double>>& marginals) const {
  const std::vector<double> certain{1};
  std::vector<std::vector<double>> whole(model_.variable_count());
  for (int variable = 0, next = 0; variable < model_.variable_count(); ++variable) {
    const std::span<const int> states = states_[variable];
    const std::vector<double>& marginal = states.size() == 1 ? certain : marginals[next++];
    whole[variable].resize(model_.size(variable));
    for (std::size_t k = 0; k < states.size(); ++k) whole[variable][states[k]] = marginal[k];
  }
  return whole;
}

}  // namespace normprod::graph
