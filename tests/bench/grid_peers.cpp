#include "bench/grid_peers.h"

#include "grid/moves/moves.h"

#include <normprod/jobs/job.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

using namespace normprod;

namespace {

class Trws {
 public:
  explicit Trws(const GridProblem& model)
      : model_(model),
        labels_(model.labels),
        costs_(count_of(model.costs)),
        messages_(2 * costs_.size()),
        belief_(labels_),
        source_(labels_),
        hull_(labels_),
        starts_(labels_ + 1),
        labeling_(model.pixels()) {
    std::visit([&](auto costs) { std::ranges::copy(costs, costs_.begin()); }, model.costs);
  }

  /// Sends every message away from the first pixel, or back. Going back gives the lower bound.
  double sweep(bool back) {
    const int pixels = static_cast<int>(model_.pixels());
    double bound = 0;
    for (int k = 0; k < pixels; ++k) {
      const int pixel = back ? pixels - 1 - k : k;
      const auto [before, after] = std::pair(links(pixel, true), links(pixel, false));
      std::copy_n(&costs_[static_cast<std::size_t>(pixel) * labels_], labels_, belief_.begin());
      for (const auto& side : {before, after}) {
        for (const Link& link : side)
          if (link.other >= 0) add(belief_, message(link));
      }
      const double least = std::ranges::min(belief_);
      bound += least;
      for (const Link& link : back ? before : after) {
        if (link.other < 0) continue;
        double* out = message(link);
        for (int l = 0; l < labels_; ++l) source_[l] = (belief_[l] - least) / 2 - out[l];
        bound += send(model_.edge_weight(link.edge) * model_.smoothness.weight, out);
      }
    }
    return bound;
  }

  /// After a sweep back: each pixel's best label given those before it.
  const GridLabeling& decode() {
    for (int pixel = 0; pixel < std::ssize(labeling_); ++pixel) {
      std::copy_n(&costs_[static_cast<std::size_t>(pixel) * labels_], labels_, belief_.begin());
      for (const Link& link : links(pixel, false))
        if (link.other >= 0) add(belief_, message(link));
      for (const Link& link : links(pixel, true)) {
        if (link.other < 0) continue;
        const double weight = model_.edge_weight(link.edge);
        for (int l = 0; l < labels_; ++l)
          belief_[l] += weight * model_.smoothness.cost(l - labeling_[link.other]);
      }
      labeling_[pixel] = static_cast<int>(std::ranges::min_element(belief_) - belief_.begin());
    }
    return labeling_;
  }

 private:
  struct Link {
    /// −1 outside the grid.
    int other;
    std::size_t edge;
  };

  std::array<Link, 2> links(int pixel, bool earlier) const {
    const int x = pixel % model_.width;
    const int y = pixel / model_.width;
    const auto own = static_cast<std::size_t>(pixel);
    if (earlier) {
      return {{{x > 0 ? pixel - 1 : -1, own - 1},
               {y > 0 ? pixel - model_.width : -1, model_.pixels() + own - model_.width}}};
    }
    return {{{x + 1 < model_.width ? pixel + 1 : -1, own},
             {y + 1 < model_.height ? pixel + model_.width : -1, model_.pixels() + own}}};
  }

  double* message(const Link& link) { return &messages_[link.edge * labels_]; }

  static void add(std::vector<double>& sum, const double* terms) {
    for (double& value : sum) value += *terms++;
  }

  /// Returns the constant that it takes off the message.
  double send(double weight, double* out) {
    const double least = std::ranges::min(source_);
    const Smoothness& smoothness = model_.smoothness;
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

  const GridProblem& model_;
  int labels_;
  std::vector<double> costs_;
  /// One for each edge, in whichever direction it last went.
  std::vector<double> messages_;
  std::vector<double> belief_;
  std::vector<double> source_;
  std::vector<int> hull_;
  std::vector<double> starts_;
  GridLabeling labeling_;
};

}  // namespace

std::vector<TracePoint> run_trws(const GridProblem& model, double gap, double seconds) {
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

std::vector<TracePoint> run_expansion(const GridProblem& model, double seconds) {
  return tbb::task_arena(1).execute([&] {
    const jobs::Stopwatch clock;
    const grid::EngineSetup setup{model, {}, grid::measure(model)};
    grid::Moves moves(setup, model.pixels(), {});
    GridLabeling labeling(model.pixels(), 0);
    std::vector<TracePoint> trace;
    for (double before = HUGE_VAL;; before = trace.back().energy) {
      moves.expand(labeling);
      trace.push_back({.seconds = clock.seconds(), .energy = energy(model, labeling)});
      if (model.labels == 2 || !(trace.back().energy < before) || clock.seconds() > seconds)
        return trace;
    }
  });
}
