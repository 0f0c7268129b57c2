// Hazan and Shashua's experiments on Ising grids, beside GLPK. Prints Markdown tables.
// With --quick, the grids are tiny.
#include "../ising.h"
#include "local_lp.h"

#include <fmt/format.h>
#include <normprod/solver/graph_solver.h>

#include <array>
#include <chrono>
#include <functional>
#include <string_view>

namespace {

using namespace normprod;

constexpr std::array entropies{Entropy::uniform, Entropy::trw, Entropy::convex_bethe};
constexpr std::array epsilons{1.0, 0.5, 0.1, 0.01};
constexpr int models = 5;
constexpr int plain_limit = 10'000;

/// Means over the models.
struct Cell {
  double excess = 0;
  double epsilon_bound = 0;
  double iterations = 0;
  double plain_excess = 0;
  double plain_iterations = 0;
  bool plain_cut_short = false;
};

Cell measure(int side, Entropy entropy, double epsilon) {
  Cell cell;
  for (int seed = 1; seed <= models; ++seed) {
    const FactorGraph model = ising_grid(side, seed, 1, 1);
    const RegionGraph graph(model);
    const double optimum = lp_optimum(graph);
    const Summary ours =
        solve(model, {.epsilon = epsilon, .entropy = entropy}, {.task = Task::mar}).summary;
    const Summary plain = solve(graph, counting_numbers(graph, entropy),
                                {.epsilon = epsilon, .max_iterations = plain_limit},
                                {.task = Task::mar, .anneal = false, .damping = 0})
                              .summary;
    cell.excess += (ours.expected_energy.value_or(NAN) - optimum) / models;
    cell.epsilon_bound += ours.epsilon_bound.value_or(NAN) / models;
    cell.iterations += 1.0 * ours.iterations / models;
    cell.plain_excess += (plain.expected_energy.value_or(NAN) - optimum) / models;
    cell.plain_iterations += 1.0 * plain.iterations / models;
    cell.plain_cut_short |= plain.stop_reason != StopReason::converged;
  }
  return cell;
}

void print_accuracy(int side) {
  std::vector<Cell> cells;
  for (const Entropy entropy : entropies) {
    for (const double epsilon : epsilons) cells.push_back(measure(side, entropy, epsilon));
  }
  const auto print = [&](std::string_view title, const std::function<std::string(Cell)>& text) {
    fmt::print("{}\n\n| | ε = {} |\n|---|---|---|---|---|\n", title, fmt::join(epsilons, " | "));
    auto cell = cells.begin();
    for (const Entropy entropy : entropies) {
      fmt::print("| `{}` |", name(entropy));
      for (std::size_t k = 0; k < epsilons.size(); ++k) fmt::print(" {} |", text(*cell++));
      fmt::print("\n");
    }
    fmt::print("\n");
  };
  fmt::print("Means over {} Ising grids of {} × {}.\n\n", models, side, side);
  print("θ·b above the LP optimum (iterations):",
        [](Cell cell) { return fmt::format("{:.3g} ({:.0f})", cell.excess, cell.iterations); });
  print("The same for the plain update from a cold start; + marks a run that did not converge:",
        [](Cell cell) {
          return fmt::format("{:.3g} ({:.0f}{})", cell.plain_excess, cell.plain_iterations,
                             cell.plain_cut_short ? "+" : "");
        });
  print("The ε bound:", [](Cell cell) { return fmt::format("{:.3g}", cell.epsilon_bound); });
}

void print_times(const std::vector<int>& sides) {
  fmt::print(
      "Time to the LP optimum, and how far the bound ends below GLPK's answer:\n\n"
      "| Grid | GLPK | normprod | Iterations | Below, ε = 0 | Below, ε = 1e-15 |\n"
      "|---|---|---|---|---|---|\n");
  for (const int side : sides) {
    const FactorGraph model = ising_grid(side, 1, 1, 1);
    const auto start = std::chrono::steady_clock::now();
    const double optimum = lp_optimum(RegionGraph(model));
    const std::chrono::duration<double> simplex = std::chrono::steady_clock::now() - start;
    const auto run = [&](double epsilon) {
      return solve(model, {.epsilon = epsilon, .relative_gap = 0}, {.polish = false}).summary;
    };
    const Summary sharp = run(0);
    fmt::print("| {0} × {0} | {1:.3f} s | {2:.3f} s | {3} | {4:.0e} | {5:.0e} |\n", side,
               simplex.count(), sharp.seconds, sharp.iterations, optimum - sharp.lower_bound,
               optimum - run(1e-15).lower_bound);
    std::fflush(stdout);
  }
}

}  // namespace

int main(int count, char** words) try {
  const bool quick = count > 1 && std::string_view(words[1]) == "--quick";
  print_accuracy(quick ? 2 : 10);
  print_times(quick ? std::vector{5} : std::vector{10, 20, 30, 50, 70});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
