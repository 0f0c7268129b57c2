#include "grid/window_search.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "grid/gaussian_fit.h"
#include "grid/labeling_search.h"

namespace normprod::grid {
namespace {

/// A way to extend a split past its windows.
struct Extension {
  /// The share of each window that is kept.
  double core = 0;
  double own_slope = 0;
};
constexpr Extension extensions[] = {{0.7, 0}, {0.8, 0.5}, {0.5, 0.7}};

template <class Task>
void for_each_pixel(const GridMrf& model, const Task& task) {
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, model.pixels(), 1024),
                    [&](const auto& range) {
                      for (std::size_t pixel = range.begin(); pixel < range.end(); ++pixel)
                        task(pixel);
                    });
}

GridMrf cut_windows(const GridMrf& whole, const GridLabeling& centres, int labels) {
  GridMrf windows{.width = whole.width,
                  .height = whole.height,
                  .labels = labels,
                  .smoothness = whole.smoothness,
                  .edge_weights = whole.edge_weights,
                  .offsets = GridLabeling(whole.pixels())};
  const auto cut = [&]<class T>(const Buffer<T>& costs) -> Numbers {
    Buffer<T> kept(whole.pixels() * labels);
    for_each_pixel(whole, [&](std::size_t pixel) {
      const int first = windows.offsets[pixel] =
          std::clamp(centres[pixel] - labels / 2, 0, whole.labels - labels);
      const auto window = std::span(kept).subspan(pixel * labels, labels);
      std::copy_n(&costs[pixel * whole.labels + first], labels, window.begin());
      // Windows only guide the search: energies and bounds are taken from the whole model.
      if (std::ranges::all_of(window, [](T cost) { return std::isinf(cost); }))
        std::ranges::fill(window, 0);
    });
    return kept;
  };
  windows.costs = std::visit(cut, whole.costs);
  return windows;
}

Split straight_split(const GridMrf& windows, std::span<const double> tilts, double unit) {
  Split split{Buffer<float>(windows.pixels() * windows.labels), 1 / unit, windows.labels,
              windows.offsets};
  const int middle = windows.labels / 2;
  for_each_pixel(windows, [&](std::size_t pixel) {
    const auto rise = static_cast<float>(tilts[pixel] / unit);
    for (int k = 0; k < split.labels; ++k) {
      split.moves[pixel * split.labels + k] = rise * static_cast<float>(k - middle);
    }
  });
  return split;
}

/// The part of a split that lies near each pixel's label. Further out, the windows' ends bend it.
Split core_of(const Split& split, const GridLabeling& labeling, const GridMrf& model, int labels) {
  Split core{Buffer<float>(model.pixels() * labels), split.units, labels, split.first_labels};
  for_each_pixel(model, [&](std::size_t pixel) {
    const int skipped = std::clamp(labeling[pixel] - split.first_labels[pixel] - labels / 2, 0,
                                   split.labels - labels);
    core.first_labels[pixel] += skipped;
    std::copy_n(&split.moves[pixel * split.labels + skipped], labels, &core.moves[pixel * labels]);
  });
  return core;
}

/// Tilts that take `share` from the split's own slopes, and the rest from `tilts`.
Buffer<double> blend_tilts(const Split& split, double share, std::span<const double> tilts,
                           const GridMrf& model) {
  Buffer<double> blend(model.pixels());
  for_each_pixel(model, [&](std::size_t pixel) {
    const double rise =
        split.moves[(pixel + 1) * split.labels - 1] - split.moves[pixel * split.labels];
    blend[pixel] = std::lerp(tilts[pixel], rise / (split.labels - 1) / split.units, share);
  });
  return blend;
}

double bound_on_whole(EngineSetup setup, const Split& split, std::span<const double> tilts,
                      double tolerance) {
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    setup.scaling = choose_scaling(setup.model, setup.magnitudes, precision, setup.entropy, 0);
    // Rounding the split costs each pixel a small part of a unit.
    if (static_cast<double>(setup.model.pixels()) / 8 <= tolerance * setup.scaling.units) break;
  }
  return window_bound(setup, split, tilts);
}

}  // namespace

bool suits_windows(const GridMrf& model, const GridOptions& options, Entropy entropy) {
  const double half_range = model.labels / 2.0;
  return entropy == Entropy::trw && model.labels >= 64 && model.offsets.empty() &&
         model.smoothness.penalty == Penalty::quadratic &&
         model.smoothness.truncation >= half_range * half_range &&
         options.widest != Precision::int16 && costs_are_parabolas(model);
}

std::optional<StopReason> search_windows(const GridMrf& model, const GridOptions& options,
                                         Monitor& monitor, GridSolution& best) {
  const EngineSetup whole{model, options, measure(model)};
  const double weight = whole.magnitudes.typical_weight;
  if (weight == 0) return std::nullopt;
  GaussianOptimum start = solve_gaussian_fit(model, weight);

  std::optional<StopReason> stop;
  SolveOptions round_options{.full_trace = monitor.options().full_trace,
                             .keep_going = [&](const TracePoint& point) {
                               monitor.glimpse(point.energy, monitor.summary().lower_bound);
                               stop = monitor.end_iteration(point.epsilon);
                               return !stop;
                             }};
  GridOptions window_options = options;
  window_options.narrowest = std::max(options.narrowest, Precision::float32);

  // Each round asks wider windows for a smaller gap, so that misplaced ones waste little.
  GridLabeling centres = std::move(start.labels);
  double round_gap = 5e-4;
  for (int labels = 7; 2 * labels <= model.labels; labels += labels / 2 + 1, round_gap /= 15) {
    const GridMrf windows = cut_windows(model, centres, labels);
    round_options.relative_gap = std::max(round_gap, monitor.options().relative_gap / 2);
    Monitor round(round_options, Goal::labeling);
    GridSolution found;
    LabelingSearch search(windows, window_options, Entropy::trw, round, found,
                          straight_split(windows, start.tilts, weight));
    search.run();

    const double gap_before = monitor.summary().relative_gap();
    centres = found.labeling;
    if (monitor.offer_energy(feasible_energy(model, found.labeling))) best = std::move(found);
    const double tolerance = round_options.relative_gap * std::abs(round.summary().energy);
    // The real-valued tilts suit a rough split. A converged one does better with part of its own
    // slopes: their errors differ, and the bound is concave in them.
    const Split split = search.split();
    for (const Extension& extension : extensions) {
      const Split core =
          core_of(split, centres, model, static_cast<int>(extension.core * labels) | 1);
      const Buffer<double> tilts = blend_tilts(core, extension.own_slope, start.tilts, model);
      monitor.offer_bound(bound_on_whole(whole, core, tilts, tolerance));
      if (monitor.gap_reached()) return StopReason::gap;
    }
    if (stop) return stop;
    const double gap = monitor.summary().relative_gap();
    // The whole model is so much slower that it could not better a gap this small.
    if (gap > 0.7 * gap_before && gap < 1e-4) return StopReason::stalled;
  }
  return std::nullopt;
}

}  // namespace normprod::grid
