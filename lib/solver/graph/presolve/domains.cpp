#include "graph/presolve/domains.h"

#include "graph/messages/softmin.h"
#include "graph/traversal.h"

namespace normprod::graph {

Domains::Domains(const FactorGraph& model)
    : model_(model), counts_(model.sizes()), queued_(model.factor_count()) {
  for (const int size : model.sizes()) {
    starts_.push_back(states_.size());
    for (int state = 0; state < size; ++state) states_.push_back(state);
  }
  supported_.resize(states_.size());
  for (int factor = 0; factor < model.factor_count(); ++factor) {
    queued_[factor] = std::ranges::count(model.energies(factor), infinity) > 0;
    if (queued_[factor]) queue_.push_back(factor);
  }
  constraints_ = factors_by_variable(model, [&](int factor) -> bool { return queued_[factor]; });
}

void Domains::shrink(int variable, int count) {
  trail_.push_back({variable, counts_[variable]});
  counts_[variable] = count;
  for (const int factor : constraints_[variable]) {
    if (!queued_[factor]) queue_.push_back(factor);
    queued_[factor] = true;
  }
}

std::optional<int> Domains::propagate() {
  std::optional<int> failed;
  // By index, as revising a factor adds to the queue.
  for (std::size_t next = 0; next < queue_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const int factor = queue_[next];
    if (!failed && !revise(factor)) failed = factor;
    queued_[factor] = false;
  }
  queue_.clear();
  return failed;
}

bool Domains::revise(int factor) {
  const std::span<const int> scope = model_.scope(factor);
  const std::span<const double> energies = model_.energies(factor);
  for (const int variable : scope) {
    for (const int state : states(variable)) supported_[starts_[variable] + state] = 0;
  }
  bool feasible = false;
  for_each_allowed(factor, [&](int entry, const int* chosen) {
    ++work_;
    if (energies[entry] == infinity) return;
    feasible = true;
    for (std::size_t k = 0; k < scope.size(); ++k) supported_[starts_[scope[k]] + chosen[k]] = 1;
  });
  if (!feasible) return false;
  for (const int variable : scope) {
    keep_if(variable, [&](int state) { return supported_[starts_[variable] + state] != 0; });
  }
  return true;
}

void Domains::undo(std::size_t mark) {
  for (; trail_.size() > mark; trail_.pop_back()) {
    counts_[trail_.back().variable] = trail_.back().count_before;
  }
}

}  // namespace normprod::graph
