// The grid solver beside TRW-S and α-expansion, on each kind of model.

#include <normprod/solver/grid_solver.h>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>

#include "bench/grid_kinds.h"
#include "bench/grid_peers.h"

namespace {

using namespace normprod;

constexpr double goal = 1e-3;
/// As `normprod solve` has it.
constexpr double acceptable_gap = 3e-3;

Summary best_of_three(const GridMrf& model, const SolveOptions& options) {
  std::array<Summary, 3> runs;
  std::ranges::generate(runs, [&] { return solve(model, options).summary; });
  return std::ranges::min(runs, {}, &Summary::seconds);
}

/// The race with TRW-S is to a gap of 0.1%, or else to the gap at which that runs out of time.
void race(benchmark::State& state, const GridKind& kind, int scale) {
  const GridMrf model = kind.make(scale * kind.small_width);
  const double seconds = 4.0 * scale * scale;
  const std::vector<TracePoint> trws = run_trws(model, goal, seconds);
  const TracePoint expansion = run_expansion(model, seconds).back();
  const auto gap_at = [](const TracePoint& point) {
    return relative_gap(point.energy, point.lower_bound);
  };
  const double gap = std::max(goal, gap_at(trws.back()));
  const TracePoint rival =
      *std::ranges::find_if(trws, [&](const TracePoint& point) { return gap_at(point) <= gap; });

  const Summary to_gap = best_of_three(model, {.relative_gap = gap, .time_limit = seconds});
  const Summary by_default =
      best_of_three(model, {.acceptable_gap = acceptable_gap, .time_limit = seconds});
  while (state.KeepRunning()) state.SetIterationTime(to_gap.seconds);
  state.counters["gap_%"] = 100 * gap;
  state.counters["x_trws"] = to_gap.relative_gap() <= gap ? rival.seconds / to_gap.seconds : 0;
  state.counters["x_expansion"] = expansion.seconds / by_default.seconds;
  state.counters["over_expansion_%"] = 100 * (by_default.energy / expansion.energy - 1);
}

bool add_all() {
  for (const int scale : {1, 3}) {
    for (const GridKind& kind : grid_kinds()) {
      const std::string name =
          fmt::format("grid/race/{}/{}", scale == 1 ? "small" : "large", kind.name);
      benchmark::RegisterBenchmark(name.c_str(), race, kind, scale)
          ->Unit(benchmark::kMillisecond)
          ->UseManualTime()
          ->Iterations(1);
    }
  }
  return true;
}

[[maybe_unused]] const bool added = add_all();

}  // namespace
