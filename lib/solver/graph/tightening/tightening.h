#pragma once

#include "graph/tightening/cycles.h"

#include <set>
#include <vector>

namespace normprod::graph {

using Scopes = std::vector<std::vector<int>>;

/// Chooses the regions that should raise the bound, a batch at a time, within a budget of table
/// entries.
class Tightening {
 public:
  /// `graph` must outlive this.
  explicit Tightening(const RegionGraph& graph);

  /// The most entries that it adds to a graph with so many.
  static std::size_t budget(std::size_t entries) { return 2'000'000 + 4 * entries; }

  /// Scopes for `nest_regions`: short cycles; long ones if those promise little of the `gap`; and
  /// with `effort` above 0, neighbourhoods that grow with it. `labeling` is feasible.
  Scopes next_batch(const MessagePassing& messages, const Labeling& labeling, double gap,
                    int effort, const Progress& progress);

 private:
  /// Returns the gain that those taken promise.
  double take_cycles(std::vector<Cycle> cycles, double least_gain);
  /// Adds the scopes that are new to the batch, if there is room for them all.
  bool take(Scopes scopes);

  const FactorGraph& regions_;
  double entries_left_;
  /// Sorted scopes that have been handed out.
  std::set<std::vector<int>> chosen_;
  Scopes batch_;
  double room_in_batch_ = 0;
};

}  // namespace normprod::graph
