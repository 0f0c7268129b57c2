#pragma once

#include "graph/groups.h"

#include <normprod/model/factor_graph.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace normprod::graph {

/// The states that each variable may still take, kept arc consistent with the infinite entries of a
/// model's tables. Every change can be undone.
class Domains {
 public:
  /// `model` must outlive this. Call `propagate` before anything else.
  explicit Domains(const FactorGraph& model);

  /// In no particular order.
  std::span<const int> states(int variable) const {
    return {&states_[starts_[variable]], static_cast<std::size_t>(counts_[variable])};
  }

  /// Removes each state that fails the test; `propagate` then draws the consequences.
  template <class Test>
  void keep_if(int variable, Test wanted) {
    int* first = &states_[starts_[variable]];
    const int count =
        static_cast<int>(std::partition(first, first + counts_[variable], wanted) - first);
    if (count < counts_[variable]) shrink(variable, count);
  }

  /// Removes the states that some factor cannot support. If that leaves a variable none, returns
  /// the factor.
  std::optional<int> propagate();

  std::size_t mark() const { return trail_.size(); }
  void undo(std::size_t mark);

  /// Calls `visit(entry, states)` for each entry of the factor's table that the domains allow.
  template <class Visit>
  void for_each_allowed(int factor, Visit visit) const {
    std::array<int, FactorGraph::max_order> chosen;
    enumerate(model_.scope(factor), 0, 0, chosen.data(), visit);
  }

  bool has_constraints() const { return constraints_.item_count() > 0; }
  /// In table entries, since construction.
  std::size_t work() const { return work_; }

 private:
  struct Change {
    int variable;
    int count_before;
  };

  template <class Visit>
  void enumerate(std::span<const int> scope, std::size_t depth, int entry, int* chosen,
                 Visit& visit) const {
    if (depth == scope.size()) return visit(entry, chosen);
    const int first = entry * model_.size(scope[depth]);
    for (const int state : states(scope[depth])) {
      chosen[depth] = state;
      if (depth + 1 == scope.size()) {
        visit(first + state, chosen);
      } else {
        enumerate(scope, depth + 1, first + state, chosen, visit);
      }
    }
  }

  void shrink(int variable, int count);
  bool revise(int factor);

  const FactorGraph& model_;
  /// For each variable, the factors on it that have an infinite entry.
  Groups<int> constraints_;
  /// Each variable's states, with the allowed ones first, so that a count can undo a removal.
  std::vector<int> states_;
  std::vector<std::size_t> starts_;
  std::vector<int> counts_;
  std::vector<Change> trail_;
  std::vector<int> queue_;
  std::vector<bool> queued_;
  std::vector<char> supported_;
  std::size_t work_ = 0;
};

}  // namespace normprod::graph
