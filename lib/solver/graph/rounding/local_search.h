#pragma once

#include "graph/messages/parallel.h"
#include "graph/messages/schedule.h"
#include "graph/rounding/random.h"

#include <tbb/enumerable_thread_specific.h>

#include <vector>

namespace normprod::graph {

/// Moves that improve a feasible labeling, and keep it feasible.
class LocalSearch {
 public:
  /// `model` must outlive this. It may gain factors, which are ignored.
  explicit LocalSearch(const FactorGraph& model);

  /// Changes single variables while that lowers the energy, and returns the sweeps it took. It
  /// also takes an infeasible labeling, which may stay so.
  int descend(Labeling& labeling, const Progress& progress);

  /// Simulated annealing, then descent. `heat` runs from 0, which barely stirs the labeling, to 1,
  /// which melts it.
  void anneal(Labeling& labeling, double heat, int sweeps, const Progress& progress);

  /// Two labelings differ in patches that share no factor. Takes each patch in which `other`, which
  /// need not be feasible, is better, and says whether there was one.
  bool merge(Labeling& labeling, const Labeling& other) const;

  /// In table entries.
  std::size_t sweep_work() const { return schedule_.work(); }

 private:
  struct Use {
    int factor;
    int stride;
  };

  struct MoveCosts {
    double cheapest;
    double ordinary;
  };

  void load(const Labeling& labeling);
  std::span<double> costs(int variable, int current, Scratch& scratch) const;
  MoveCosts typical_move_costs(const Labeling& labeling) const;
  bool sweep(Labeling& labeling, double temperature, const Progress& progress);

  const FactorGraph& model_;
  Groups<Use> uses_;
  Schedule schedule_;
  /// For each factor, the entry of the labeling being changed.
  std::vector<int> entries_;
  Random random_{0};
  tbb::enumerable_thread_specific<Scratch> scratch_;
};

}  // namespace normprod::graph
