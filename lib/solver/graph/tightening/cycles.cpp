#include "graph/tightening/cycles.h"

#include "graph/messages/softmin.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>
#include <unordered_map>

namespace normprod::graph {
namespace {

/// A few hundredths of a second, or more for a large model.
std::size_t work_budget(const PairGraph& graph) {
  return 30'000'000 + 20 * graph.pairs().all_energies().size();
}

double slack(const PairGraph& graph, int pair, const Labeling& labeling) {
  return graph.pairs().energies(pair)[graph.pairs().entry(pair, labeling)];
}

/// The pairs with a positive score, the greatest first.
template <class Score>
std::vector<int> ranked_pairs(const PairGraph& graph, Score score) {
  std::vector<int> pairs;
  for (int pair = 0; pair < graph.pairs().factor_count(); ++pair) {
    if (score(pair) > 0) pairs.push_back(pair);
  }
  std::ranges::stable_sort(pairs, std::greater(), score);
  return pairs;
}

class ShortCycleSearch {
 public:
  ShortCycleSearch(const PairGraph& graph, const Labeling& labeling)
      : graph_(graph), labeling_(labeling) {}

  /// The best ring through the pair, if any gains.
  std::optional<Cycle> through(int pair) {
    constexpr std::size_t work_per_pair = 1'000'000;
    const std::size_t limit = work_ + work_per_pair;
    const int a = graph_.pairs().scope(pair)[0];
    const int b = graph_.pairs().scope(pair)[1];
    best_ = {{a, b}, std::ranges::min(graph_.pairs().energies(pair))};
    for (const PairGraph::Neighbour& c : graph_.neighbours(b)) {
      if (++work_ > limit) break;
      if (c.variable == a) continue;
      if (const std::optional<int> closing = graph_.find(c.variable, a)) {
        consider({a, b, c.variable}, {pair, c.pair, *closing});
        continue;
      }
      for (const PairGraph::Neighbour& d : graph_.neighbours(c.variable)) {
        if ((work_ += 8) > limit) break;
        const std::optional<int> closing = graph_.find(d.variable, a);
        if (d.variable == b || !closing || graph_.find(d.variable, b)) continue;
        consider({a, b, c.variable, d.variable}, {pair, c.pair, d.pair, *closing});
      }
    }
    return best_.gain > 0 ? std::optional(best_) : std::nullopt;
  }

  std::size_t work() const { return work_; }

 private:
  /// The gain is the ring's least energy, found by dynamic programming from each first state.
  void consider(std::initializer_list<int> ring, std::initializer_list<int> pairs) {
    double least = 0;
    for (const int pair : pairs) least += slack(graph_, pair, labeling_);
    const int* variables = ring.begin();
    const int first_size = graph_.pairs().size(variables[0]);
    for (int first = 0; first < first_size && least > best_.gain; ++first) {
      costs_.assign(first_size, infinity);
      costs_[first] = 0;
      for (std::size_t k = 0; k < ring.size(); ++k) {
        const int next_size = graph_.pairs().size(variables[(k + 1) % ring.size()]);
        step(graph_.view(pairs.begin()[k], variables[k]), next_size, least);
      }
      least = std::min(least, costs_[first]);
    }
    if (least > best_.gain) best_ = {ring, least};
  }

  void step(const PairGraph::View& table, int next_size, double hopeless) {
    next_costs_.assign(next_size, infinity);
    for (int from = 0; from < std::ssize(costs_); ++from) {
      if (costs_[from] >= hopeless) continue;
      for (int to = 0; to < next_size; ++to) {
        next_costs_[to] = std::min(next_costs_[to], costs_[from] + table(from, to));
      }
      work_ += next_size;
    }
    work_ += next_size + 16;
    costs_.swap(next_costs_);
  }

  const PairGraph& graph_;
  const Labeling& labeling_;
  Cycle best_;
  std::vector<double> costs_;
  std::vector<double> next_costs_;
  std::size_t work_ = 0;
};

class FrustratedCycleSearch {
 public:
  FrustratedCycleSearch(const PairGraph& graph, const Labeling& labeling) : graph_(graph) {
    const FactorGraph& pairs = graph.pairs();
    for (int pair = 0; pair < pairs.factor_count(); ++pair) {
      const int a = pairs.scope(pair)[0];
      const int b = pairs.scope(pair)[1];
      const PairGraph::View table = graph.view(pair, a);
      double together = infinity;
      double apart = infinity;
      for (int from = 0; from < pairs.size(a); ++from) {
        for (int to = 0; to < pairs.size(b); ++to) {
          double& least = (from == labeling[a]) == (to == labeling[b]) ? together : apart;
          least = std::min(least, table(from, to));
        }
      }
      repulsions_.push_back(together - apart);
    }
  }

  /// Positive if the pair prefers that just one end keeps its state.
  double repulsion(int pair) const { return repulsions_[pair]; }

  /// Closes a repelling pair by a short, strong path with an even number of others: Dijkstra's
  /// search, on nodes that are 2 × variable + parity.
  std::optional<Cycle> through(int pair) {
    constexpr std::size_t work_per_pair = 200'000;
    const std::size_t limit = work_ + work_per_pair;
    const int start = 2 * graph_.pairs().scope(pair)[0];
    const int goal = 2 * graph_.pairs().scope(pair)[1];
    const double strength = repulsions_[pair];
    std::unordered_map<int, Step> reached{{start, {0, strength, start}}};
    std::priority_queue<std::pair<double, int>> nearest;
    for (nearest.emplace(0, start); !nearest.empty() && work_ < limit;) {
      const int node = nearest.top().second;
      const Step here = reached[node];
      const bool outdated = -nearest.top().first > here.length;
      nearest.pop();
      if (outdated) continue;
      if (node == goal) return trace_back(reached, goal);
      for (const PairGraph::Neighbour& next : graph_.neighbours(node / 2)) {
        work_ += 50;
        const double weight = std::min(std::abs(repulsions_[next.pair]), strength);
        if (next.pair == pair || weight < strength / 16) continue;
        const int target = 2 * next.variable + ((node % 2) ^ (repulsions_[next.pair] > 0 ? 1 : 0));
        const Step step{here.length + strength / weight, std::min(here.weakest, weight), node};
        const auto [known, is_new] = reached.try_emplace(target, step);
        if (!is_new && known->second.length <= step.length) continue;
        known->second = step;
        nearest.emplace(-step.length, target);
      }
    }
    return std::nullopt;
  }

  std::size_t work() const { return work_; }

 private:
  struct Step {
    double length;
    double weakest;
    int previous;
  };

  /// Nothing if the path meets a variable twice: it then holds a shorter ring of its own.
  static std::optional<Cycle> trace_back(const std::unordered_map<int, Step>& reached, int node) {
    Cycle cycle{{node / 2}, reached.at(node).weakest};
    while (reached.at(node).previous != node) {
      node = reached.at(node).previous;
      if (std::ranges::count(cycle.variables, node / 2) > 0) return std::nullopt;
      cycle.variables.push_back(node / 2);
    }
    return cycle;
  }

  const PairGraph& graph_;
  std::vector<double> repulsions_;
  std::size_t work_ = 0;
};

template <class Search>
std::vector<Cycle> collect(Search& search, const std::vector<int>& pairs, std::size_t budget,
                           const Progress& progress) {
  std::vector<Cycle> cycles;
  for (const int pair : pairs) {
    if (search.work() > budget || progress.stopped()) break;
    if (std::optional<Cycle> cycle = search.through(pair)) cycles.push_back(std::move(*cycle));
  }
  return cycles;
}

}  // namespace

std::vector<Cycle> short_cycles(const PairGraph& graph, const Labeling& labeling,
                                const Progress& progress) {
  ShortCycleSearch search(graph, labeling);
  const auto unsatisfied = [&](int pair) { return slack(graph, pair, labeling); };
  return collect(search, ranked_pairs(graph, unsatisfied), work_budget(graph), progress);
}

std::vector<Cycle> frustrated_cycles(const PairGraph& graph, const Labeling& labeling,
                                     const Progress& progress) {
  FrustratedCycleSearch search(graph, labeling);
  const auto repulsion = [&](int pair) { return search.repulsion(pair); };
  return collect(search, ranked_pairs(graph, repulsion), work_budget(graph), progress);
}

std::vector<std::vector<int>> neighbourhoods(const PairGraph& graph, const Labeling& labeling,
                                             double entries, std::size_t count) {
  const FactorGraph& pairs = graph.pairs();
  const auto unsatisfied = [&](int pair) { return slack(graph, pair, labeling); };
  std::vector<int> seeds = ranked_pairs(graph, unsatisfied);
  seeds.resize(std::min(seeds.size(), count));
  std::vector<std::vector<int>> sets;
  for (const int seed : seeds) {
    std::vector<int>& set = sets.emplace_back();
    // How tightly each outsider is tied in. A later tie counts a little less, to keep the set
    // round.
    std::map<int, double> ties{{pairs.scope(seed)[0], infinity}, {pairs.scope(seed)[1], infinity}};
    for (double room = entries; !ties.empty();) {
      const int next =
          std::ranges::max_element(ties, {}, [](const auto& tie) { return tie.second; })->first;
      if ((room /= pairs.size(next)) < 1) break;
      set.push_back(next);
      ties.erase(next);
      for (const PairGraph::Neighbour& other : graph.neighbours(next)) {
        if (std::ranges::count(set, other.variable) == 0)
          ties[other.variable] += 1 - 0.01 * set.size();
      }
    }
    std::ranges::sort(set);
  }
  return sets;
}

}  // namespace normprod::graph
