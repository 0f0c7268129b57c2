#include "grid/shortcuts/window_search.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "grid/engine/adaptive_engine.h"

namespace normprod::grid {
namespace {

/// A way to extend a dual state past its windows.
struct Extension {
  /// The share of each window that is kept.
  double core = 0;
  /// The share of the slope that comes from the window, and not from the real-valued optimum.
  double own_slope = 0;
};
constexpr Extension extensions[] = {{0.7, 0}, {0.8, 0.5}, {0.5, 0.7}};

template <class Task>
void for_each_pixel(const GridProblem& model, const Task& task) {
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, model.pixels(), 1024),
                    [&](const auto& range) {
                      for (std::size_t pixel = range.begin(); pixel < range.end(); ++pixel)
                        task(pixel);
                    });
}

template <class T>
Numbers costs_in_windows(const GridProblem& whole, std::span<const T> costs,
                         const GridLabeling& firsts, int labels) {
  Buffer<T> kept(whole.pixels() * labels);
  for_each_pixel(whole, [&](std::size_t pixel) {
    const auto window = std::span(kept).subspan(pixel * labels, labels);
    std::copy_n(&costs[pixel * whole.labels + firsts[pixel]], labels, window.begin());
    // Windows only guide the search: energies and bounds are taken from the whole model.
    if (std::ranges::all_of(window, [](T cost) { return std::isinf(cost); }))
      std::ranges::fill(window, 0);
  });
  return kept;
}

DualState straight_dual(const GridProblem& windows, std::span<const double> tilts, double unit) {
  DualState dual{Buffer<float>(windows.pixels() * windows.labels),
                 1 / unit,
                 windows.labels,
                 {windows.offsets.begin(), windows.offsets.end()}};
  const int middle = windows.labels / 2;
  for_each_pixel(windows, [&](std::size_t pixel) {
    const auto rise = static_cast<float>(tilts[pixel] / unit);
    for (int k = 0; k < dual.labels; ++k) {
      dual.shares[pixel * dual.labels + k] = rise * static_cast<float>(k - middle);
    }
  });
  return dual;
}

/// The part of a dual state that lies near each pixel's label. Further out, the windows' ends bend
/// it.
DualState core_of(const DualState& dual, const GridLabeling& labeling, const GridProblem& model,
                  int labels) {
  DualState core{Buffer<float>(model.pixels() * labels), dual.units, labels, dual.first_labels};
  for_each_pixel(model, [&](std::size_t pixel) {
    const int skipped = std::clamp(labeling[pixel] - dual.first_labels[pixel] - labels / 2, 0,
                                   dual.labels - labels);
    core.first_labels[pixel] += skipped;
    std::copy_n(&dual.shares[pixel * dual.labels + skipped], labels, &core.shares[pixel * labels]);
  });
  return core;
}

/// Tilts that take `share` from the dual state's own slopes, and the rest from `tilts`.
Buffer<double> blend_tilts(const DualState& dual, double share, std::span<const double> tilts,
                           const GridProblem& model) {
  Buffer<double> blend(model.pixels());
  for_each_pixel(model, [&](std::size_t pixel) {
    const double rise =
        dual.shares[(pixel + 1) * dual.labels - 1] - dual.shares[pixel * dual.labels];
    blend[pixel] = std::lerp(tilts[pixel], rise / (dual.labels - 1) / dual.units, share);
  });
  return blend;
}

double bound_on_whole(EngineSetup setup, const DualState& dual, std::span<const double> tilts,
                      double tolerance) {
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    setup.scaling = choose_scaling(setup.model, setup.magnitudes, precision, setup.entropy, 0);
    // Rounding the dual state costs each pixel a small part of a unit.
    if (static_cast<double>(setup.model.pixels()) / 8 <= tolerance * setup.scaling.units) break;
  }
  return window_bound(setup, dual, tilts);
}

/// At nearly all of some pixels. Only then does a dual state extend past its window in a straight
/// line.
bool costs_are_convex(const GridProblem& model) {
  const std::vector<double> dented = sample_evenly(model.pixels(), [&](std::size_t pixel) {
    // A stride, and some room, forgive costs that were rounded to whole numbers.
    const int stride = model.labels / 16;
    const auto cost = [&](int step) { return model.cost(pixel, step * stride); };
    for (int step = 1; (step + 1) * stride < model.labels; ++step) {
      const double bend = cost(step - 1) - 2 * cost(step) + cost(step + 1);
      if (bend < -0.1 * std::abs(cost(step + 1) - cost(step - 1))) return true;
    }
    return false;
  });
  return std::ranges::count(dented, 1) <= std::ssize(dented) / 20;
}

}  // namespace

bool suits_windows(const GridProblem& model, const GridOptions& options, Entropy entropy) {
  const double half_range = model.labels / 2.0;
  return entropy == Entropy::trw && options.update != Update::plain &&
         model.labels >= tuning.windows.least_labels && model.offsets.empty() &&
         model.smoothness.penalty == Penalty::quadratic &&
         model.smoothness.truncation >= half_range * half_range &&
         options.widest != Precision::int16 && costs_are_convex(model);
}

WindowSearch::WindowSearch(const EngineSetup& whole) : whole_(whole) {
  if (whole_.magnitudes.typical_weight == 0) return;
  start_ = solve_gaussian_fit(whole.model, whole_.magnitudes.typical_weight);
  open_windows(start_.labels);
}

std::optional<StopReason> WindowSearch::run(Monitor& monitor, GridSolution& best) {
  constexpr WindowTuning tuned = tuning.windows;
  std::optional<StopReason> stop;
  SolveOptions round = nested_in(monitor, stop);
  while (solver_) {
    round.relative_gap = std::max(gap_, monitor.options().relative_gap / 2);
    const GridSolution found = solver_->run(round);
    const auto gap = [&] { return monitor.summary().energy - monitor.summary().lower_bound; };
    const double gap_before = gap();
    if (GridSolution feasible = found;
        monitor.offer_energy(feasible_energy(whole_.model, feasible.labeling))) {
      best = std::move(feasible);
    }
    prove_bounds(monitor, found.labeling, monitor.in_energy(round.relative_gap));
    if (monitor.gap_reached()) return StopReason::gap;
    if (stop) return stop;
    // The whole model is so much slower that it could not better a gap this small.
    if (gap() > tuned.stalled * gap_before && gap() < monitor.in_energy(tuned.small_gap))
      return StopReason::stalled;
    labels_ += labels_ / 2 + 1;
    gap_ /= tuned.gap_ratio;
    solver_.reset();
    if (2 * labels_ <= whole_.model.labels) open_windows(found.labeling);
  }
  return std::nullopt;
}

void WindowSearch::open_windows(const GridLabeling& centres) {
  const GridProblem& whole = whole_.model;
  offsets_.resize(whole.pixels());
  for_each_pixel(whole, [&](std::size_t pixel) {
    offsets_[pixel] = std::clamp(centres[pixel] - labels_ / 2, 0, whole.labels - labels_);
  });
  costs_ = std::visit([&](auto costs) { return costs_in_windows(whole, costs, offsets_, labels_); },
                      whole.costs);
  GridProblem windows = whole;
  windows.labels = labels_;
  windows.costs = costs_;
  windows.offsets = offsets_;
  GridOptions options = whole_.options;
  options.narrowest = std::max(options.narrowest, Precision::float32);
  solver_.emplace(windows, options)
      .warm_start(straight_dual(windows, start_.tilts, whole_.magnitudes.typical_weight));
}

/// The slopes of the real-valued optimum extend a rough dual state best. A converged one does
/// better with part of its own: their errors differ, and the bound is concave in them.
void WindowSearch::prove_bounds(Monitor& monitor, const GridLabeling& labeling, double tolerance) {
  const DualState dual = solver_->dual_state();
  for (const Extension& extension : extensions) {
    const DualState core =
        core_of(dual, labeling, whole_.model, static_cast<int>(extension.core * labels_) | 1);
    const Buffer<double> tilts = blend_tilts(core, extension.own_slope, start_.tilts, whole_.model);
    monitor.offer_bound(bound_on_whole(whole_, core, tilts, tolerance));
    if (monitor.gap_reached()) return;
  }
}

}  // namespace normprod::grid
