// The grid and pairwise solvers beside TRW-S and α-expansion, on each kind of model.

#include <normprod/solver/grid_solver.h>
#include <normprod/solver/pairwise_solver.h>

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "bench/kinds.h"
#include "bench/peak_memory.h"
#include "bench/peers.h"

namespace {

using namespace normprod;

constexpr double goal = 1e-3;
/// As `normprod solve` has it.
constexpr double acceptable_gap = 3e-3;

Summary best_of_three(const PairwiseProblem& model, const SolveOptions& options) {
  std::array<Summary, 3> runs;
  std::ranges::generate(runs, [&] {
    const std::optional<GridProblem> grid = as_grid(model);
    return grid ? GridSolver(*grid).run(options).summary : solve(model, options).summary;
  });
  return std::ranges::min(runs, {}, &Summary::seconds);
}

/// The race with TRW-S is to a gap of 0.1%, or else to the gap at which that runs out of time.
void race(benchmark::State& state, const Kind& kind, int scale) {
  const OwnedModel owned = kind.make(scale * kind.small_width);
  const PairwiseProblem model = owned.problem();
  const double seconds = 4.0 * scale * scale;
  const std::vector<TracePoint> trws = run_trws(model, goal, seconds);
  const TracePoint expansion = run_expansion(model, seconds).back();
  const auto gap_at = [](const TracePoint& point) {
    return relative_gap(point.energy, point.lower_bound);
  };
  const double gap = std::max(goal, gap_at(trws.back()));
  const TracePoint rival =
      *std::ranges::find_if(trws, [&](const TracePoint& point) { return gap_at(point) <= gap; });

  const auto reach_gap = [&] {
    return best_of_three(model, {.relative_gap = gap, .time_limit = seconds});
  };
  const Summary to_gap = reach_gap();
  state.counters["x_one_thread"] = tbb::task_arena(1).execute(reach_gap).seconds / to_gap.seconds;
  const Summary by_default =
      best_of_three(model, {.acceptable_gap = acceptable_gap, .time_limit = seconds});
  while (state.KeepRunning()) state.SetIterationTime(to_gap.seconds);
  state.counters["gap_%"] = 100 * gap;
  state.counters["x_trws"] = to_gap.relative_gap() <= gap ? rival.seconds / to_gap.seconds : 0;
  state.counters["x_expansion"] = expansion.seconds / by_default.seconds;
  state.counters["over_expansion_%"] = 100 * (by_default.energy / expansion.energy - 1);
}

void at_scale(benchmark::State& state, const std::function<OwnedModel()>& make, double epsilon) {
  const OwnedModel model = make();
  const PeakMemory memory(state);
  const Summary summary =
      solve(model.problem(),
            {.epsilon = epsilon, .acceptable_gap = acceptable_gap, .free_energy_gap = goal})
          .summary;
  while (state.KeepRunning()) state.SetIterationTime(summary.seconds);
  state.counters["edges"] = static_cast<double>(model.problem().edges());
  state.counters["gap_%"] = 100 * summary.free_energy_gap().value_or(summary.relative_gap());
  state.counters["iterations"] = summary.iterations;
}

template <class... Arguments>
void add(const std::string& name, const Arguments&... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), arguments...)
      ->Unit(benchmark::kMillisecond)
      ->UseManualTime()
      ->Iterations(1);
}

bool add_all() {
  for (const int scale : {1, 3}) {
    const char* size = scale == 1 ? "small" : "large";
    for (const Kind& kind : grid_kinds())
      add(fmt::format("grid/race/{}/{}", size, kind.name), &race, kind, scale);
    for (const Kind& kind : shape_kinds())
      add(fmt::format("pairwise/race/{}/{}", size, kind.name), &race, kind, scale);
  }
  for (const double epsilon : {0.0, 0.5}) {
    for (const int side : {96, 256})
      add(
          fmt::format("pairwise/scale/volume_{}/epsilon_{}", side, epsilon), &at_scale,
          [=] { return scan(side, 4); }, epsilon);
  }
  add(
      "pairwise/scale/point_cloud", &at_scale, [] { return point_cloud(2840); }, 0.0);
  return true;
}

[[maybe_unused]] const bool added = add_all();

}  // namespace
