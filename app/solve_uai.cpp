#include "command.h"
#include "machine_memory.h"
#include "progress_bar.h"

#include <fmt/core.h>
#include <normprod/io/uai.h>
#include <normprod/model/rounding.h>
#include <normprod/solver/graph_solver.h>
#include <normprod/vision/tiles.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace normprod::app {
namespace {

GraphOptions graph_options(const Settings& settings) {
  GraphOptions options{.tighten = settings.flag("tighten"), .damping = settings.number("damping")};
  for (const Task task : {Task::map, Task::mar, Task::pr}) {
    if (settings.text("task") == name(task)) options.task = task;
  }
  if (options.tighten && options.task != Task::map) {
    throw UsageError("--tighten is for --task map; its regions would only loosen other answers");
  }
  return options;
}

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
    return {{"excess_energy", "excess energy", energy(model, *ours) - energy(model, theirs)},
            {"wrong_labels", "wrong labels", 100 * mean_error(*ours, theirs, std::not_equal_to()),
             "%"}};
  }
  if (const auto* ours = std::get_if<Marginals>(&answer)) {
    return {{"mean_error", "mean error",
             mean_error(*ours, std::get<Marginals>(truth), largest_difference)}};
  }
  return {{"log10_z_error", "log10 Z error",
           std::abs(std::get<double>(answer) - std::get<double>(truth))}};
}

void describe_beliefs(const GraphSolution& solution, const SolveOptions& options, Report& report) {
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
      : report.entropy == Entropy::bethe                  ? "Try --entropy convex-bethe."
                                         : "Try a larger --epsilon, or --entropy uniform."));
}

class UaiJob : public Job {
 public:
  explicit UaiJob(const Settings& settings)
      : settings_(settings),
        graph_options_(graph_options(settings)),
        model_(read_uai_model(TextFile(model_path()), [] { return !interrupted(); })) {
    check_memory(settings, model_path(), solve_memory_bytes(model_, graph_options_));
    if (const auto path = settings.path("evidence")) {
      evidence_ = read_uai_evidence(TextFile(*path), model_);
    }
    if (const auto path = settings.path("truth")) {
      truth_ = read_uai_answer(TextFile(*path), model_);
      if (truth_->index() != answer_to(graph_options_.task, {}).index()) {
        throw FileError(
            *path, fmt::format("this is not an answer to --task {}", name(graph_options_.task)));
      }
    }
  }

  double preparation_share() const override { return 0; }

  SolveOptions defaults() const override {
    constexpr double entry_updates = 4e9;  // About a minute.
    const double iterations = entry_updates / static_cast<double>(model_.all_energies().size() + 1);
    return {.epsilon = graph_options_.task == Task::map ? 0.0 : 1.0,
            .entropy = default_entropy(graph_options_.task),
            .max_iterations = static_cast<int>(std::clamp(iterations, 100.0, 100'000.0))};
  }

  std::vector<double> epsilon_ladder() const override {
    if (graph_options_.task == Task::pr) return {0.1, 0.3, 1, 3, 10};
    return {0, 0.1, 0.3, 1, 3};
  }

  Result solve(const SolveOptions& options, const Progress& progress) override {
    const Task task = graph_options_.task;
    if (task == Task::pr && options.epsilon == 0) {
      throw UsageError("--task pr needs an --epsilon above 0; Z itself is at 1");
    }
    GraphSolution solution;
    Report report{.entropy = options.entropy.value_or(default_entropy(task)),
                  .settings = {{"task", std::string(name(task))}},
                  .warnings = evidence_.warnings};
    solve_in_turn(1, options, progress, [&](int /*index*/, const SolveOptions& own) {
      return (solution = solve_naming_files(own)).summary;
    });
    report.summary = solution.summary;
    if (!solution.log_partition && std::isinf(solution.summary.energy)) {
      throw FileError(model_path(),
                      "no feasible labeling was found, though none was shown to be impossible; "
                      "check the evidence, or allow more time");
    }
    describe_model(solution, report);
    describe_beliefs(solution, options, report);

    const auto answer = std::make_shared<UaiAnswer>(answer_to(task, std::move(solution)));
    if (truth_) report.errors = errors(model_, *answer, *truth_);
    return {std::move(report), [answer, output = settings_.path("output")](OutputFiles& files) {
              if (output) files.add(*output, uai_answer_text(*answer));
            }};
  }

 private:
  const Path& model_path() const { return settings_.operands.front(); }

  GraphSolution solve_naming_files(const SolveOptions& options) const {
    try {
      return normprod::solve(model_, options, graph_options_, evidence_.evidence);
    } catch (const InfeasibleModel& error) {
      const auto evidence = settings_.path("evidence");
      throw FileError(
          model_path(),
          evidence ? fmt::format("with {}, {}", evidence->string(), error.what()) : error.what());
    }
  }

  void describe_model(const GraphSolution& solution, Report& report) const {
    report.model =
        fmt::format("The model has {} variables, {} of them observed, and {} factors.",
                    model_.variable_count(), evidence_.evidence.size(), model_.factor_count());
    if (graph_options_.tighten) {
      report.figures.emplace("added_regions", std::int64_t{solution.added_regions});
      report.findings.push_back(fmt::format("Regions added: {}", solution.added_regions));
    }
    if (solution.log_partition && std::isinf(solution.summary.energy)) {
      report.warnings.emplace_back(
          "No feasible labeling was found. If there is none, these beliefs mean nothing.");
    }
  }

  Settings settings_;
  GraphOptions graph_options_;
  FactorGraph model_;
  UaiEvidence evidence_;
  std::optional<UaiAnswer> truth_;
};

}  // namespace

Command solve_uai_command() {
  return {.description =
              "Any other MODEL is a MARKOV or BAYES network in the UAI competition's format. Its "
              "answer is text in that format too, under any name, and so is --truth.",
          .options =
              {{"task", takes::Choice{{"map", "mar", "pr"}}, "TASK",
                "For a UAI model: the best labeling (map, the default), the marginals (mar) or "
                "log10 Z (pr)."},
               {"evidence", takes::InputFile{}, "FILE",
                "A count, then that many pairs of a variable and its observed state."},
               {"tighten", takes::Nothing{}, "",
                "For --task map: add cycles of variables as regions while they raise the bound."},
               {"damping", takes::Number{0, 0.99}, "D",
                "The share of each old message to keep; 0 is the plain update. By default it "
                "adapts."}},
          .examples = {{"The most probable labeling of a UAI model, and a tight bound",
                        "solve model.uai --evidence model.uai.evid --tighten -o answer.txt"},
                       {"Its marginals", "solve model.uai --task mar -o marginals.txt"}},
          .open = [](const Settings& settings) -> std::unique_ptr<Job> {
            return std::make_unique<UaiJob>(settings);
          }};
}

}  // namespace normprod::app
