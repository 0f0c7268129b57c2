#include <normprod/jobs/solve.h>

#include "solve/solve_options.h"

#include <normprod/core/require.h>
#include <normprod/core/rounding.h>
#include <normprod/jobs/memory.h>
#include <normprod/solver/in_turn.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/core.hpp>

namespace normprod::jobs {
namespace {

/// The default iteration limit: about a minute's worth of table entries, within these bounds.
constexpr double entry_updates = 4e9;
constexpr double least_iterations = 100;
constexpr double most_iterations = 100'000;

/// A comparison's coldest ε for Z, which has no value at 0.
constexpr double coldest_for_z = 0.1;
/// Two beliefs differ plainly past this. It is half the way from a sure bit to a random one.
constexpr double belief_tolerance = 0.25;

/// Rounded up, as it may be an upper bound.
double log10_z(const LogPartition& log_partition) {
  return 0 - lowered(-log_partition.value / std::numbers::ln10, 2);
}

UaiAnswer answer_to(Task task, GraphSolution solution) {
  if (task == Task::map) return std::move(solution.labeling);
  if (task == Task::mar) return std::move(solution.marginals);
  return log10_z(solution.log_partition.value_or(LogPartition{}));
}

/// The mean over the variables of `error(ours, theirs)`.
template <class Values, class Error>
double mean_error(const Values& answer, const Values& truth, Error error) {
  double sum = 0;
  for (std::size_t variable = 0; variable < answer.size(); ++variable) {
    sum += error(answer[variable], truth[variable]);
  }
  return answer.empty() ? 0 : sum / static_cast<double>(answer.size());
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t state = 0; state < a.size(); ++state) {
    largest = std::max(largest, std::abs(a[state] - b[state]));
  }
  return largest;
}

std::vector<ErrorFigure> errors(const FactorGraph& model, const UaiAnswer& answer,
                                const UaiAnswer& truth) {
  if (const auto* ours = std::get_if<Labeling>(&answer)) {
    const auto& theirs = std::get<Labeling>(truth);
    return {{"excess_energy", "excess energy", energy(model, *ours) - energy(model, theirs), "",
             false, "The labeling's energy less that of the true one."},
            {"wrong_labels", "wrong labels", 100 * mean_error(*ours, theirs, std::not_equal_to()),
             "%", false, "The share of variables whose state is not the true one."}};
  }
  if (const auto* ours = std::get_if<Marginals>(&answer)) {
    return {{"mean_error", "mean error",
             mean_error(*ours, std::get<Marginals>(truth), largest_difference), "", false,
             "The mean over the variables of the largest error in any of their probabilities."}};
  }
  return {{"log10_z_error", "log10 Z error",
           std::abs(std::get<double>(answer) - std::get<double>(truth)), "", false,
           "How far log10 Z lies from the true value."}};
}

void describe_beliefs(const GraphSolution& solution, const SolveOptions& options,
                      const Settings& settings, Report& report) {
  if (!solution.log_partition) return;
  const bool is_bound = solution.log_partition->is_upper_bound;
  const double value = log10_z(*solution.log_partition);
  report.figures.insert(
      {{"log10_z", value}, {"log10_z_kind", std::string(is_bound ? "upper bound" : "estimate")}});
  report.findings.push_back(
      fmt::format("log10 Z{} is {} {:.4f} ({} {})",
                  options.epsilon == 1 ? "" : fmt::format(" at ε = {:g}", options.epsilon),
                  is_bound ? "at most" : "about", is_bound ? std::ceil(value * 1e4) / 1e4 : value,
                  is_bound ? "a bound from" : "an estimate from", name(report.entropy)));

  // Far from consistent beliefs are no approximation of anything.
  constexpr double rough = 0.01;
  const double residual = solution.summary.residual.value_or(0);
  if (residual <= std::max(options.residual, rough)) return;
  report.warnings.push_back(fmt::format(
      "Under {} at ε = {:g} the beliefs did not converge: marginals still differ by {:.2g}. {}",
      name(report.entropy), options.epsilon, residual,
      solution.summary.stop_reason != StopReason::stalled ? "Allow more time or iterations."
      : report.entropy == Entropy::bethe
          ? fmt::format("Try {} convex-bethe.", settings.spell("entropy"))
          : fmt::format("Try a larger {}, or {} uniform.", settings.spell("epsilon"),
                        settings.spell("entropy"))));
}

}  // namespace

GraphInputs with_files_named(FactorGraph model, const Settings& settings) {
  GraphInputs inputs{std::move(model)};
  if (const auto path = settings.text("evidence"))
    inputs.evidence = read_uai_evidence(TextFile(*path), inputs.model);
  if (const auto path = settings.text("truth"))
    inputs.truth = read_uai_answer(TextFile(*path), inputs.model);
  return inputs;
}

std::vector<double> all_probabilities(const Marginals& marginals) {
  std::vector<double> all;
  for (const std::vector<double>& own : marginals) all.insert(all.end(), own.begin(), own.end());
  return all;
}

GraphJob::GraphJob(GraphInputs inputs, Settings given)
    : Job(std::move(given)),
      inputs_(std::move(inputs)),
      options_{.task = settings().choice<Task>("task").value_or(Task::map),
               .tighten = settings().flag("tighten"),
               .damping = settings().number("damping")} {
  refuse_options(settings(), cost_volume_options(), "cost volumes, not for a UAI model");
  require<UsageError>(!options_.tighten || options_.task == Task::map,
                      "{} is for {} map; its regions would only loosen other answers",
                      settings().spell("tighten"), settings().spell("task"));
  check_memory(settings(), solve_memory_bytes(inputs_.model, options_));
  if (inputs_.truth && inputs_.truth->index() != answer_to(options_.task, {}).index()) {
    throw InvalidInput("truth", fmt::format("this is not an answer to {} {}",
                                            settings().spell("task"), name(options_.task)));
  }
}

SolveOptions GraphJob::defaults(std::optional<double> /*epsilon*/) const {
  const double iterations =
      entry_updates / static_cast<double>(inputs_.model.all_energies().size() + 1);
  return {.epsilon = options_.task == Task::map ? 0.0 : 1.0,
          .entropy = default_entropy(options_.task),
          .max_iterations =
              static_cast<int>(std::clamp(iterations, least_iterations, most_iterations))};
}

Job::Temperatures GraphJob::temperatures() const {
  return {.coldest = options_.task == Task::pr ? coldest_for_z : 0};
}

Job::Outcome GraphJob::outcome() const { return outcome_; }

Report GraphJob::solve(const SolveOptions& options, const Progress& progress) {
  const Task task = options_.task;
  require<UsageError>(task != Task::pr || options.epsilon > 0,
                      "{} pr needs an {} above 0; Z itself is at 1", settings().spell("task"),
                      settings().spell("epsilon"));
  GraphSolution solution;
  solve_in_turn(1, options, progress, [&](int /*index*/, const SolveOptions& own) {
    return (solution = normprod::solve(inputs_.model, own, options_, inputs_.evidence.evidence))
        .summary;
  });
  if (!solution.log_partition && std::isinf(solution.summary.energy)) {
    throw InvalidInput("model",
                       "no feasible labeling was found, though none was shown to be impossible; "
                       "check the evidence, or allow more time");
  }
  Report report{.summary = solution.summary,
                .entropy = options.entropy.value_or(default_entropy(task)),
                .settings = {{"task", std::string(name(task))}},
                .warnings = inputs_.evidence.warnings};
  describe_model(solution, report);
  describe_beliefs(solution, options, settings(), report);
  if (task == Task::map) {
    outcome_ = {{.values = cv::Mat(solution.labeling, true)}, 0, "variables"};
  } else {
    outcome_ = {
        {.values = cv::Mat(all_probabilities(solution.marginals), true), .look = Look::quantity},
        belief_tolerance,
        "probabilities"};
  }
  if (task == Task::mar && settings().wants_pictures) report.marginals = solution.marginals;
  labeling_ = solution.labeling;
  answer_ = answer_to(task, std::move(solution));
  if (inputs_.truth) report.errors = errors(inputs_.model, answer_, *inputs_.truth);
  return report;
}

void GraphJob::describe_model(const GraphSolution& solution, Report& report) const {
  report.model = fmt::format("The model has {} variables, {} of them observed, and {} factors.",
                             inputs_.model.variable_count(), inputs_.evidence.evidence.size(),
                             inputs_.model.factor_count());
  if (options_.tighten) {
    report.figures.emplace("added_regions", std::int64_t{solution.added_regions});
    report.findings.push_back(fmt::format("Regions added: {}", solution.added_regions));
  }
  if (solution.log_partition && std::isinf(solution.summary.energy)) {
    report.warnings.emplace_back(
        "No feasible labeling was found. If there is none, these beliefs mean nothing.");
  }
}

}  // namespace normprod::jobs
