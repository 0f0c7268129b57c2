#include <normprod/solver/graph_solver.h>

#include "graph/entropy/entropies.h"
#include "graph/messages/softmin.h"
#include "graph/presolve/simplified_model.h"
#include "graph/search/runs.h"
#include "graph/tightening/tightening.h"

#include <normprod/core/rounding.h>

#include <normprod/core/require.h>

#include <array>
#include <cmath>
#include <utility>

namespace normprod {
namespace {

using graph::Method;
using graph::Problem;

Goal goal_of(const SolveOptions& options, const GraphOptions& graph_options) {
  const double damping = graph_options.damping.value_or(0);
  require(damping >= 0 && damping < 1, "the damping must be at least 0 and below 1");
  require(graph_options.task != Task::pr || options.epsilon != 0,
          "the task pr needs an epsilon above 0; Z itself is at 1");
  return graph_options.task == Task::map || options.epsilon == 0 ? Goal::labeling : Goal::beliefs;
}

double negative_weight(const FactorGraph& model) {
  double sum = 0;
  for (const double energy : model.all_energies()) sum -= std::min(energy, 0.0);
  return sum;
}

/// Setting up the messages cannot be cut short, and on a large graph that would show.
bool too_late_for_messages(const RegionGraph& graph, Monitor& monitor) {
  constexpr int prompt_links = 500'000;
  constexpr std::size_t prompt_entries = 20'000'000;
  return monitor.stop_requested() && (graph.link_count() > prompt_links ||
                                      graph.regions().all_energies().size() > prompt_entries);
}

/// Numbers that are not convex borrow TRW's for their bound, which is then exact on a tree.
Method method_for(const RegionGraph& graph, CountingNumbers numbers) {
  const bool convex = is_convex(numbers);
  const bool borrows = !convex && numbers.links.empty() && graph.is_factor_graph();
  CountingNumbers dual_numbers =
      borrows ? graph::trw_numbers(graph, Progress::already_stopped()) : numbers;
  return {std::move(numbers), std::move(dual_numbers), convex};
}

Method method_for(const RegionGraph& graph, Entropy entropy, Monitor& monitor) {
  if (too_late_for_messages(graph, monitor)) return {};
  Method method = method_for(graph, graph::counting_numbers(graph, entropy, monitor.progress()));
  // The short form has no guarantee, but with damping it converges many times sooner.
  method.numbers = net_numbers(graph, method.numbers);
  method.bounds_log_z = entropy == Entropy::uniform || entropy == Entropy::trw;
  return method;
}

/// Each variable by its own energies, and each factor at its least. That is exact if simplifying
/// has left no variable, and is all that there is time for if the run is stopped during set-up.
GraphSolution without_messages(const Problem& problem, Goal goal, Monitor& monitor) {
  const RegionGraph& graph = problem.graph;
  const double epsilon = problem.options.epsilon;
  GraphSolution solution;
  double bound = graph.constant();
  double log_labelings = 0;
  for (int region = 0; region < graph.region_count(); ++region) {
    const std::span<const double> energies = graph.regions().energies(region);
    const auto least = std::ranges::min_element(energies);
    bound = add_down(bound, *least);
    if (region >= graph.variable_count()) continue;
    solution.labeling.push_back(static_cast<int>(least - energies.begin()));
    log_labelings += std::log(energies.size()) * (1 + 1e-6);
    if (goal == Goal::labeling) continue;
    graph::to_probabilities(solution.marginals.emplace_back(energies.begin(), energies.end()),
                            epsilon);
  }
  if (bound == graph::infinity) graph::throw_infeasible();
  monitor.offer_energy(problem.energy(solution.labeling));
  monitor.offer_bound(bound);

  const bool exact = graph.variable_count() == 0;
  if (epsilon > 0 && exact) monitor.set_epsilon_bound(0);
  const StopReason done = goal == Goal::labeling ? StopReason::gap : StopReason::converged;
  Summary& summary = solution.summary;
  summary =
      monitor.finish(exact ? done : monitor.end_iteration(epsilon).value_or(StopReason::time));
  summary.lp_upper_bound = summary.energy;
  if (epsilon > 0) summary.residual = exact ? 0 : 1;
  if (epsilon > 0 && exact) summary.expected_energy = summary.energy;
  if (goal == Goal::beliefs) {
    solution.log_partition = {0 - add_down(lowered(bound / epsilon), -log_labelings), true};
  }
  return solution;
}

GraphSolution run(Problem problem, Monitor& monitor) {
  const Goal goal = goal_of(problem.options, problem.graph_options);
  const bool skips =
      problem.graph.variable_count() == 0 || too_late_for_messages(problem.graph, monitor);
  GraphSolution solution = skips                   ? without_messages(problem, goal, monitor)
                           : goal == Goal::beliefs ? find_beliefs(problem, monitor)
                                                   : find_labeling(problem, monitor);
  if (goal == Goal::beliefs || problem.graph_options.task == Task::map) return solution;
  const std::vector<int>& sizes = problem.graph.regions().sizes();
  for (std::size_t variable = 0; variable < sizes.size(); ++variable) {
    solution.marginals.emplace_back(sizes[variable]).at(solution.labeling[variable]) = 1;
  }
  return solution;
}

}  // namespace

std::string_view name(Task task) {
  constexpr std::array names{"map", "mar", "pr"};
  return names.at(static_cast<std::size_t>(task));
}

Entropy default_entropy(Task task) { return task == Task::map ? Entropy::uniform : Entropy::bethe; }

GraphSolution solve(const FactorGraph& model, const SolveOptions& options,
                    const GraphOptions& graph_options, const Evidence& evidence) {
  Monitor monitor(options, goal_of(options, graph_options), negative_weight(model));
  const graph::SimplifiedModel simplified(model, evidence);
  RegionGraph graph = simplified.graph();
  Method method =
      method_for(graph, options.entropy.value_or(default_entropy(graph_options.task)), monitor);
  const auto exact_energy = [&](const Labeling& labeling) {
    return energy(model, simplified.expand(labeling));
  };
  GraphSolution solution =
      run({std::move(graph), std::move(method), exact_energy, options, graph_options}, monitor);
  solution.labeling = simplified.expand(solution.labeling);
  if (graph_options.task != Task::map) solution.marginals = simplified.expand(solution.marginals);
  return solution;
}

GraphSolution solve(RegionGraph graph, const CountingNumbers& numbers, const SolveOptions& options,
                    const GraphOptions& graph_options) {
  Monitor monitor(options, goal_of(options, graph_options),
                  negative_weight(graph.regions()) + std::abs(graph.constant()));
  validate(graph, numbers);
  Method method = method_for(graph, numbers);
  const RegionGraph original = graph;
  const auto exact_energy = [&](const Labeling& labeling) { return energy(original, labeling); };
  return run({std::move(graph), std::move(method), exact_energy, options, graph_options}, monitor);
}

std::size_t solve_memory_bytes(const FactorGraph& model, const GraphOptions& graph_options) {
  std::size_t entries = model.all_energies().size();
  std::size_t message_entries = 0;
  std::size_t links = 0;
  for (const int size : model.sizes()) entries += 2 * static_cast<std::size_t>(size);
  for (int factor = 0; factor < model.factor_count(); ++factor) {
    if (model.scope(factor).size() < 2) continue;
    links += model.scope(factor).size();
    for (const int variable : model.scope(factor)) message_entries += model.size(variable);
  }
  const std::size_t regions = model.variable_count() + model.factor_count();
  const std::size_t added = graph_options.tighten ? graph::Tightening::budget(entries) : 0;
  return 40 * entries + 32 * message_entries + 80 * links + 100 * regions + 100 * added;
}

}  // namespace normprod
