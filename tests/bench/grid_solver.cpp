// The grid solver: time to a certified gap, and the pace of its iterations.

#include <normprod/solver/grid_solver.h>

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string>

#include "bench/grid_models.h"
#include "bench/peak_memory.h"

namespace {

using namespace normprod;

constexpr Smoothness potts{Penalty::potts, 10};
constexpr Smoothness linear{Penalty::linear, 8, 2};
constexpr Smoothness quadratic{Penalty::quadratic, 3, 7};

void add(const std::string& name, const std::function<void(benchmark::State&)>& run) {
  benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMillisecond)->UseRealTime();
}

void add_time_to_gap(const char* name, double gap, const std::function<GridMrf()>& make_model) {
  add(fmt::format("grid/gap/{}", name), [=](benchmark::State& state) {
    const GridMrf model = make_model();
    const PeakMemory memory(state);
    Summary summary;
    while (state.KeepRunning()) summary = solve(model, {.relative_gap = gap}).summary;
    state.counters["gap_%"] = 100 * summary.relative_gap();
    state.counters["sweeps"] = summary.iterations;
  });
}

struct Sweep {
  int side = 400;
  int labels = 32;
  Smoothness smoothness = linear;
  bool windows = false;
  double epsilon = 0;
  Entropy entropy = Entropy::trw;
  Precision precision = Precision::int16;
  int threads = tbb::task_arena::automatic;
};

/// Times whole solves of four iterations, and reports the fastest single iteration.
void add_sweep(const std::string& name, const Sweep& sweep) {
  add("grid/sweep/" + name, [=](benchmark::State& state) {
    const GridMrf model =
        patchwork_model(sweep.side, sweep.side, sweep.labels, sweep.smoothness, sweep.windows);
    const SolveOptions options{
        .epsilon = sweep.epsilon, .entropy = sweep.entropy, .relative_gap = 0, .max_iterations = 4};
    const PeakMemory memory(state);
    tbb::task_arena arena(sweep.threads);
    double seconds = 1e9;
    while (state.KeepRunning()) {
      const std::vector<TracePoint> trace = arena.execute([&] {
        return solve(model, options,
                     {.narrowest = sweep.precision,
                      .widest = sweep.precision,
                      .update = Update::one_way})
            .summary.trace;
      });
      for (std::size_t k = 1; k < trace.size(); ++k) {
        seconds = std::min(seconds, trace[k].seconds - trace[k - 1].seconds);
      }
    }
    // Each of the two passes reads three arrays and writes two.
    const double updates = 2.0 * static_cast<double>(model.pixels()) * model.labels;
    const int lane_bytes = 2 << static_cast<int>(sweep.precision);
    state.counters["sweep_ms"] = 1e3 * seconds;
    state.counters["G_updates/s"] = updates / seconds / 1e9;
    state.counters["GB/s"] = 5 * lane_bytes * updates / seconds / 1e9;
  });
}

/// The limit for the sweeps: reading and writing an array that no cache holds.
void memory_bandwidth(benchmark::State& state) {
  constexpr std::size_t piece = 1 << 20;
  constexpr std::size_t pieces = 64;
  Buffer<std::uint64_t> array(pieces * piece, 1);
  while (state.KeepRunning()) {
    tbb::parallel_for(std::size_t{0}, pieces, [&](std::size_t k) {
      for (std::uint64_t& word : std::span(array).subspan(k * piece, piece)) ++word;
    });
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * 2 * sizeof(std::uint64_t) * array.size());
}

bool add_all() {
  add_time_to_gap("linear_384x288x16", 1e-3, [] { return patchwork_model(384, 288, 16, linear); });
  add_time_to_gap("quadratic_434x383x20", 1e-3,
                  [] { return patchwork_model(434, 383, 20, quadratic); });
  add_time_to_gap("potts_450x375x60", 1e-2, [] { return patchwork_model(450, 375, 60, potts); });
  add_time_to_gap("potts_1423x1186x60", 1e-2,
                  [] { return patchwork_model(1423, 1186, 60, potts); });
  for (const int height : {1, 2, 8, 1000}) {
    add_time_to_gap(fmt::format("thin_{}", height).c_str(), 1e-3,
                    [=] { return patchwork_model(1'000'000 / height, height, 16, linear); });
  }
  add_time_to_gap("truncated_150x150x256", 1e-3, [] {
    return restoration_model(150, {Penalty::quadratic, 25, 200});
  });
  add_time_to_gap("convex_256x256x256", 1e-3, [] {
    return restoration_model(256, {Penalty::quadratic, 5});
  });

  constexpr std::array penalties{std::pair{"potts", potts}, std::pair{"linear", linear},
                                 std::pair{"quadratic", quadratic},
                                 std::pair{"long_linear", Smoothness{Penalty::linear, 2, 20}}};
  constexpr std::array lanes{"int16", "float32", "float64"};
  for (const auto& penalty : penalties) {
    for (int precision = 0; precision < 3; ++precision) {
      for (const double epsilon : {0, 4}) {
        add_sweep(fmt::format("{}/{}/epsilon_{}", penalty.first, lanes[precision], epsilon),
                  {.smoothness = penalty.second,
                   .epsilon = epsilon,
                   .precision = static_cast<Precision>(precision)});
      }
    }
  }
  for (const Entropy entropy : {Entropy::bethe, Entropy::uniform}) {
    add_sweep(std::string(name(entropy)), {.entropy = entropy});
  }
  for (const int labels : {2, 7, 33, 127, 1000})
    add_sweep(fmt::format("labels_{}", labels), {.side = 256, .labels = labels});
  for (const int labels : {5, 9, 12, 16, 24})
    add_sweep(fmt::format("windows_{}", labels), {.labels = labels, .windows = true});
  for (const int side : {8, 40, 400, 1265, 4000})
    add_sweep(fmt::format("side_{}", side), {.side = side});
  for (const int threads : {1, 2})
    add_sweep(fmt::format("threads_{}", threads), {.side = 512, .labels = 60, .threads = threads});
  add("grid/memory_bandwidth", memory_bandwidth);
  return true;
}

[[maybe_unused]] const bool added = add_all();

}  // namespace
