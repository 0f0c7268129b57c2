// The graph solver and the UAI reader, on generated models.
#include "../../samples/ising.h"
#include "peak_memory.h"

#include <benchmark/benchmark.h>
#include <normprod/io/uai.h>
#include <normprod/solver/graph_solver.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <random>

using namespace normprod;

namespace {

/// Twice as many random tables as variables, each on variables chosen at random.
FactorGraph random_graph(int variables, int states, int order) {
  std::mt19937 random(1);
  FactorGraph model(std::vector<int>(variables, states));
  for (int factor = 0; factor < 2 * variables; ++factor) {
    std::vector<int> scope{factor / 2};
    while (std::ssize(scope) < order) {
      const int variable = static_cast<int>(random() % variables);
      if (std::ranges::count(scope, variable) == 0) scope.push_back(variable);
    }
    std::vector<double> table(model.table_size(scope));
    for (double& energy : table) energy = std::uniform_real_distribution(0.0, 4.0)(random);
    model.add_factor(scope, table);
  }
  return model;
}

/// A sweep's time includes its share of the convergence checks, the momentum and the bounds.
void time_sweeps(benchmark::State& state, const FactorGraph& model, Entropy entropy, int threads) {
  constexpr int sweeps = 64;
  const PeakMemory memory(state);
  const SolveOptions options{
      .epsilon = 1, .entropy = entropy, .residual = 0, .max_iterations = sweeps};
  double least = HUGE_VAL;
  for ([[maybe_unused]] auto round : state) {
    const Summary summary = tbb::task_arena(threads).execute(
        [&] { return solve(model, options, {.task = Task::mar, .anneal = false}).summary; });
    // The last point includes the finishing.
    const TracePoint& first = summary.trace.front();
    const TracePoint& last = summary.trace.at(summary.trace.size() - 2);
    least = std::min(least, (last.seconds - first.seconds) / (last.iteration - first.iteration));
    state.counters["set_up_ms"] = 1e3 * first.seconds;
    state.counters["finish_ms"] = 1e3 * (summary.seconds - last.seconds);
  }
  state.counters["sweep_ms"] = 1e3 * least;
  state.counters["ns_per_entry"] = 1e9 * least / static_cast<double>(model.all_energies().size());
}

void ising_sweep(benchmark::State& state, Entropy entropy) {
  time_sweeps(state, ising_grid(static_cast<int>(state.range(0)), 1), entropy,
              static_cast<int>(state.range(1)));
}

void ising_sizes(benchmark::internal::Benchmark* cases) {
  cases->ArgNames({"side", "threads"})->ArgsProduct({{100, 316, 1000}, {1, 2}});
  cases->Unit(benchmark::kMillisecond)->UseRealTime();
}

BENCHMARK_CAPTURE(ising_sweep, bethe, Entropy::bethe)->Apply(ising_sizes);
BENCHMARK_CAPTURE(ising_sweep, trw, Entropy::trw)->Apply(ising_sizes);
BENCHMARK_CAPTURE(ising_sweep, uniform, Entropy::uniform)->Apply(ising_sizes);
BENCHMARK_CAPTURE(ising_sweep, convex_bethe, Entropy::convex_bethe)->Apply(ising_sizes);

void random_graph_sweep(benchmark::State& state) {
  const auto argument = [&](int k) { return static_cast<int>(state.range(k)); };
  time_sweeps(state, random_graph(argument(0), argument(1), argument(2)), Entropy::trw,
              argument(3));
}

BENCHMARK(random_graph_sweep)
    ->ArgNames({"variables", "states", "order", "threads"})
    ->ArgsProduct({{50'000}, {2}, {2, 4}, {1, 2}})
    ->ArgsProduct({{2000}, {5}, {2, 3}, {1, 2}})
    ->ArgsProduct({{500}, {21, 81}, {2}, {1, 2}})
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();

void ising_map(benchmark::State& state) {
  const FactorGraph model = ising_grid(static_cast<int>(state.range(0)), 1);
  const PeakMemory memory(state);
  for ([[maybe_unused]] auto round : state) {
    const Summary summary = solve(model, {.relative_gap = 0.01}, {.tighten = true}).summary;
    state.counters["gap"] = summary.relative_gap();
    state.counters["iterations"] = summary.iterations;
  }
}

BENCHMARK(ising_map)
    ->ArgName("side")
    ->Arg(20)
    ->Arg(100)
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();

void read_uai(benchmark::State& state) {
  const TextFile file("ising.uai", uai_model_text(ising_grid(static_cast<int>(state.range(0)), 1)));
  const PeakMemory memory(state);
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(read_uai_model(file));
  state.SetBytesProcessed(state.iterations() * std::ssize(file.text()));
}

BENCHMARK(read_uai)->ArgName("side")->Arg(100)->Arg(1000)->Unit(benchmark::kMillisecond);

}  // namespace
