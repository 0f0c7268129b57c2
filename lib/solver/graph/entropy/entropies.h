#pragma once

#include "graph/messages/schedule.h"

#include <normprod/solver/counting_numbers.h>

// Counting numbers that take a search. If `progress` cuts it short they are rougher, and still
// convex.
namespace normprod::graph {

CountingNumbers counting_numbers(const RegionGraph& graph, Entropy entropy,
                                 const Progress& progress);

/// Tree-reweighted numbers for a factor graph. Their entropy is never below the true one.
CountingNumbers trw_numbers(const RegionGraph& graph, const Progress& progress);

/// The convex numbers nearest to Bethe's, for a factor graph.
CountingNumbers convex_bethe_numbers(const RegionGraph& graph, const Progress& progress);

}  // namespace normprod::graph
