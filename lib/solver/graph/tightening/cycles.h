#pragma once

#include "graph/tightening/pair_graph.h"

#include <vector>

namespace normprod::graph {

/// Variables in a ring, whose pairs cannot all have their way at once.
struct Cycle {
  /// Two variables stand for a pair on which several regions disagree.
  std::vector<int> variables;
  /// About how much the bound rises once the ring must agree.
  double gain = 0;
};

// Such a ring has a pair that any labeling leaves unsatisfied, so both searches start from the
// pairs that `labeling` serves worst. They go on until a budget of work is spent.

/// Pairs, triangles and chordless 4-cycles.
std::vector<Cycle> short_cycles(const PairGraph& graph, const Labeling& labeling,
                                const Progress& progress);

/// Frustrated cycles of any length, after Sontag, Choe and Li (2012). Each variable is reduced to
/// whether it keeps its state in `labeling`; a ring is frustrated if an odd number of its pairs
/// prefer that just one end does.
std::vector<Cycle> frustrated_cycles(const PairGraph& graph, const Labeling& labeling,
                                     const Progress& progress);

/// For what no ring explains: tightly knit sets of variables, with at most so many table entries.
/// They are in order of promise.
std::vector<std::vector<int>> neighbourhoods(const PairGraph& graph, const Labeling& labeling,
                                             double entries, std::size_t count);

}  // namespace normprod::graph
