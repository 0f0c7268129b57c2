#pragma once

#include "scratch.h"

#include <normprod/model/region_graph.h>

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <functional>

namespace normprod::graph {

/// Joins `value(region, scratch)` of every region, in parallel, and grouped in the same way on any
/// number of threads.
template <class T, class Value, class Join>
T reduce_regions(const RegionGraph& graph, T identity, Value value, Join join) {
  constexpr std::size_t task_entries = 1 << 14;
  const std::size_t grain =
      1 + task_entries * graph.region_count() / (graph.regions().all_energies().size() + 1);
  return tbb::parallel_deterministic_reduce(
      tbb::blocked_range<int>(0, graph.region_count(), grain), identity,
      [&](const tbb::blocked_range<int>& regions, T total) {
        Scratch scratch;
        for (int region = regions.begin(); region < regions.end(); ++region) {
          total = join(total, value(region, scratch));
        }
        return total;
      },
      join);
}

/// Calls `work(region, scratch)` for every region, in parallel.
template <class Work>
void for_each_region(const RegionGraph& graph, Work work) {
  const auto value = [&](int region, Scratch& scratch) {
    work(region, scratch);
    return 0;
  };
  reduce_regions(graph, 0, value, std::plus());
}

}  // namespace normprod::graph
