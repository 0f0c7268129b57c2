#include "bench/peers.h"

#include "grid/moves.h"
#include "pairwise/moves.h"

#include <normprod/jobs/job.h>
#include <normprod/solver/pairwise_solver.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace normprod;

namespace {

class Trws {
 public:
  explicit Trws(const PairwiseProblem& model)
      : model_(model),
        labels_(model.labels),
        costs_(count_of(model.costs)),
        first_(2 * model.nodes() + 2),
        belief_(labels_),
        source_(labels_),
        hull_(labels_),
        starts_(labels_ + 1),
        labeling_(model.nodes()) {
    std::visit([&](auto costs) { std::ranges::copy(costs, costs_.begin()); }, model.costs);
    const PairCosts pairs(model);
    for (int pair = 0; pair < labels_ * labels_; ++pair) {
      prices_[0].push_back(pairs(pair % labels_, pair / labels_));
      prices_[1].push_back(pairs(pair / labels_, pair % labels_));
    }
    const auto side = [](int node, int other) { return 2 * node + (other > node ? 1 : 0); };
    model.for_each_edge(0, model.edges(), [&](std::size_t, int from, int to) {
      ++first_[side(from, to) + 2];
      ++first_[side(to, from) + 2];
    });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    links_.resize(first_.back());
    int count = 0;
    model.for_each_edge(0, model.edges(), [&](std::size_t edge, int from, int to) {
      links_[first_[side(from, to) + 1]++] = {model.edge_weight(edge), count, to, true};
      links_[first_[side(to, from) + 1]++] = {model.edge_weight(edge), count++, from, false};
    });
    messages_.resize(static_cast<std::size_t>(count) * labels_);
  }

  /// Sends every message away from the first node, or back. Returns the lower bound.
  double sweep(bool back) {
    const int nodes = static_cast<int>(model_.nodes());
    double bound = 0;
    for (int k = 0; k < nodes; ++k) {
      const int node = back ? nodes - 1 - k : k;
      const std::span<const Link> onward = links(node, !back);
      start_belief(node, links(node, back));
      for (const Link& link : onward) add(message(link), 1);
      const double least = std::ranges::min(belief_);
      const double share =
          1.0 / std::max({onward.size(), links(node, back).size(), std::size_t{1}});
      bound += least;
      for (const Link& link : onward) {
        double* out = message(link);
        for (int l = 0; l < labels_; ++l) source_[l] = (belief_[l] - least) * share - out[l];
        bound += send(link, out);
      }
    }
    return bound;
  }

  /// After a sweep back: each node's best label given those before it.
  const GridLabeling& decode() {
    for (int node = 0; node < std::ssize(labeling_); ++node) {
      start_belief(node, links(node, true));
      for (const Link& link : links(node, false))
        add(prices(labeling_[link.other], !link.leaves), link.weight);
      labeling_[node] = static_cast<int>(std::ranges::min_element(belief_) - belief_.begin());
    }
    return labeling_;
  }

 private:
  struct Link {
    double weight;
    int edge;
    int other;
    bool leaves;
  };

  std::span<const Link> links(int node, bool later) const {
    const int side = 2 * node + (later ? 1 : 0);
    return {links_.data() + first_[side], links_.data() + first_[side + 1]};
  }

  double* message(const Link& link) {
    return &messages_[static_cast<std::size_t>(link.edge) * labels_];
  }
  /// Of each label at an edge's other end.
  const double* prices(int label, bool at_first) const {
    return &prices_[at_first ? 1 : 0][label * labels_];
  }

  void start_belief(int node, std::span<const Link> side) {
    std::copy_n(&costs_[static_cast<std::size_t>(node) * labels_], labels_, belief_.begin());
    for (const Link& link : side) add(message(link), 1);
  }

  void add(const double* terms, double factor) {
    for (double& value : belief_) value += factor * *terms++;
  }

  /// Returns the constant that it takes off the message.
  double send(const Link& link, double* out) {
    const double least = std::ranges::min(source_);
    if (model_.has_matrix()) {
      std::fill_n(out, labels_, HUGE_VAL);
      for (int k = 0; k < labels_; ++k) {
        const double* row = prices(k, link.leaves);
        const double base = source_[k] - least;
        const double weight = link.weight;
        for (int l = 0; l < labels_; ++l) out[l] = std::min(out[l], base + weight * row[l]);
      }
      return least;
    }
    const Smoothness& smoothness = model_.smoothness;
    const double weight = link.weight * smoothness.weight;
    std::ranges::copy(source_, out);
    if (smoothness.penalty == Penalty::linear) {
      for (int l = 1; l < labels_; ++l) out[l] = std::min(out[l], out[l - 1] + weight);
      for (int l = labels_ - 2; l >= 0; --l) out[l] = std::min(out[l], out[l + 1] + weight);
    } else if (smoothness.penalty == Penalty::quadratic) {
      lower_envelope(weight, out);
    }
    const double cap = weight * (smoothness.penalty == Penalty::potts ? 1 : smoothness.truncation);
    for (int l = 0; l < labels_; ++l) out[l] = std::min(out[l] - least, cap);
    return least;
  }

  /// Of parabolas (Felzenszwalb and Huttenlocher, 2012).
  void lower_envelope(double weight, double* out) {
    int size = 0;
    for (int k = 0; k < labels_; ++k) {
      double start = -HUGE_VAL;
      for (; size > 0; --size) {
        const int last = hull_[size - 1];
        start = ((source_[k] - source_[last]) / (weight * (k - last)) + k + last) / 2;
        if (start > starts_[size - 1]) break;
      }
      hull_[size] = k;
      starts_[size++] = start;
    }
    for (int l = 0, at = 0; l < labels_; ++l) {
      while (at + 1 < size && starts_[at + 1] < l) ++at;
      out[l] = source_[hull_[at]] + weight * (l - hull_[at]) * (l - hull_[at]);
    }
  }

  const PairwiseProblem& model_;
  int labels_;
  std::array<std::vector<double>, 2> prices_;
  std::vector<double> costs_;
  /// For each node: where its links to earlier nodes start, and then those to later ones.
  std::vector<int> first_;
  std::vector<Link> links_;
  /// One for each edge, in whichever direction it last went.
  std::vector<double> messages_;
  std::vector<double> belief_;
  std::vector<double> source_;
  std::vector<int> hull_;
  std::vector<double> starts_;
  GridLabeling labeling_;
};

}  // namespace

std::vector<TracePoint> run_trws(const PairwiseProblem& model, double gap, double seconds) {
  return tbb::task_arena(1).execute([&] {
    const jobs::Stopwatch clock;
    Trws solver(model);
    std::vector<TracePoint> trace;
    for (TracePoint best{.energy = HUGE_VAL, .lower_bound = -HUGE_VAL};
         best.seconds < seconds && relative_gap(best.energy, best.lower_bound) > gap;) {
      solver.sweep(false);
      best.lower_bound = std::max(best.lower_bound, solver.sweep(true));
      best.energy = std::min(best.energy, energy(model, solver.decode()));
      best.seconds = clock.seconds();
      trace.push_back(best);
    }
    return trace;
  });
}

std::vector<TracePoint> run_expansion(const PairwiseProblem& model, double seconds) {
  return tbb::task_arena(1).execute([&] {
    jobs::Stopwatch clock;
    const auto cycles = [&](search::Moves&& moves) {
      GridLabeling labeling(model.nodes(), 0);
      std::vector<TracePoint> trace;
      for (double before = HUGE_VAL;; before = trace.back().energy) {
        moves.expand(labeling);
        trace.push_back({.seconds = clock.seconds(), .energy = energy(model, labeling)});
        if (model.labels == 2 || !(trace.back().energy < before) || clock.seconds() > seconds)
          return trace;
      }
    };
    if (const std::optional<GridProblem> grid = as_grid(model)) {
      const grid::EngineSetup setup{*grid, {}, grid::measure(*grid)};
      return cycles(grid::Moves(setup, model.nodes(), {}));
    }
    const pairwise::Model graph(model, {});
    clock = {};  // Cuts have no use for the model's schedule.
    return cycles(pairwise::Moves({graph, SIZE_MAX}, {}));
  });
}
