#include "graph/tightening/pair_graph.h"

#include "graph/messages/softmin.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace normprod::graph {
namespace {

struct Occurrence {
  std::array<int, 2> ends;
  int region;

  bool operator<(const Occurrence& other) const {
    return std::tie(ends[0], ends[1], region) <
           std::tie(other.ends[0], other.ends[1], other.region);
  }
};

std::vector<Occurrence> sorted_occurrences(const FactorGraph& regions) {
  // A wide factor has too many pairs, each a pass over its table.
  constexpr std::size_t widest = 8;
  std::vector<Occurrence> occurrences;
  for (int region = regions.variable_count(); region < regions.factor_count(); ++region) {
    if (regions.scope(region).size() > widest) continue;
    for (const int a : regions.scope(region)) {
      for (const int b : regions.scope(region)) {
        if (a < b) occurrences.push_back({{a, b}, region});
      }
    }
  }
  tbb::parallel_sort(occurrences);
  return occurrences;
}

}  // namespace

PairGraph::PairGraph(const MessagePassing& messages, const Progress& progress)
    : pairs_(messages.graph().regions().sizes()) {
  const FactorGraph& regions = messages.graph().regions();
  std::vector<double> marginal;
  for (const Occurrence& at : sorted_occurrences(regions)) {
    if (progress.stopped()) break;
    const int last = pairs_.factor_count() - 1;
    marginal.assign(pairs_.table_size(at.ends), 0);
    const bool is_new = last < 0 || !std::ranges::equal(pairs_.scope(last), at.ends);
    const std::span<double> sum =
        pairs_.energies(is_new ? pairs_.add_factor(at.ends, marginal) : last);

    const std::span<const double> term = messages.term(at.region);
    const std::vector<int> map = entry_map(regions, regions.scope(at.region), at.ends);
    std::ranges::fill(marginal, infinity);
    for (std::size_t entry = 0; entry < term.size(); ++entry) {
      marginal[map[entry]] = std::min(marginal[map[entry]], term[entry]);
    }
    const double least = std::ranges::min(marginal);
    for (std::size_t entry = 0; entry < sum.size(); ++entry) sum[entry] += marginal[entry] - least;
  }
  neighbours_ = {pairs_.variable_count(), [&](auto add) {
                   for (int pair = 0; pair < pairs_.factor_count(); ++pair) {
                     const std::span<const int> ends = pairs_.scope(pair);
                     add(ends[0], Neighbour{ends[1], pair});
                     add(ends[1], Neighbour{ends[0], pair});
                   }
                 }};
}

std::optional<int> PairGraph::find(int a, int b) const {
  const auto found = std::ranges::lower_bound(neighbours(a), b, {}, &Neighbour::variable);
  if (found == neighbours(a).end() || found->variable != b) return std::nullopt;
  return found->pair;
}

PairGraph::View PairGraph::view(int pair, int from) const {
  const int row = pairs_.size(pairs_.scope(pair)[1]);
  const bool is_first = pairs_.scope(pair)[0] == from;
  return {pairs_.energies(pair).data(), is_first ? row : 1, is_first ? 1 : row};
}

}  // namespace normprod::graph
