#include <normprod/jobs/solve.h>

#include "run/on_grid.h"
#include "solve/solve_options.h"

#include <fmt/format.h>
#include <normprod/io/limits.h>
#include <normprod/jobs/memory.h>
#include <normprod/solver/in_turn.h>

#include <cmath>
#include <opencv2/core.hpp>

namespace normprod::jobs {
namespace {

/// The default iteration limit: some tens of seconds' worth of label updates, within these bounds.
constexpr double label_updates = 1e10;
constexpr double least_iterations = 50;
constexpr double most_iterations = 100'000;
/// Unless the user names a gap, one this near the default is not worth seconds of annealing.
constexpr double acceptable_gap = 3e-3;
/// Labels are whole numbers, and any two differ.
constexpr double tolerance = 0.5;

std::string describe(const Shape& shape) {
  return shape.empty() ? "one number" : fmt::format("{}", fmt::join(shape, " × "));
}

GridProblem problem_of_shape(const Shape& shape) {
  if (shape.size() != 3) {
    throw InvalidInput("costs",
                       "the costs must be height × width × labels, not " + describe(shape));
  }
  if (shape[0] * shape[1] > limits::pixels || shape[2] > GridMrf::max_labels) {
    throw InvalidInput(
        "costs", fmt::format("{} is past the limits of {} megapixels and {} labels",
                             describe(shape), limits::pixels / 1'000'000, GridMrf::max_labels));
  }
  return {.width = static_cast<int>(shape[1]),
          .height = static_cast<int>(shape[0]),
          .labels = static_cast<int>(shape[2])};
}

/// An image's axes are both long. A chain has one short axis too, but its other dwarfs the labels.
bool looks_labels_first(const GridProblem& problem) {
  constexpr int widest_aspect = 4;
  const auto [shorter, longer] = std::minmax(problem.width, problem.labels);
  return problem.height > 1 && 2 * problem.height <= shorter && longer <= widest_aspect * shorter;
}

/// NaN where unknown.
cv::Mat1f true_labels(const cv::Mat& truth, const GridProblem& problem) {
  if (truth.channels() != 1 || truth.size() != cv::Size(problem.width, problem.height)) {
    throw InvalidInput("truth",
                       fmt::format("the truth's size must be {} × {} labels, in one channel",
                                   problem.height, problem.width));
  }
  cv::Mat1f labels;
  truth.convertTo(labels, CV_32F);
  for (float& label : labels) {
    if (!(label >= 0 && label < GridMrf::max_labels)) label = NAN;
  }
  return labels;
}

std::vector<ErrorFigure> label_errors(const GridLabeling& labeling, const cv::Mat_<float>& truth) {
  double known = 0;
  double wrong = 0;
  double distance = 0;
  for (std::size_t pixel = 0; pixel < labeling.size(); ++pixel) {
    const double error = std::abs(labeling[pixel] - static_cast<double>(truth[0][pixel]));
    if (std::isnan(error)) continue;
    known += 1;
    wrong += error > tolerance ? 1 : 0;
    distance += error;
  }
  return {{"wrong_labels", "wrong labels", 100 * wrong / known, "%", false,
           "The share of pixels whose label is not the true one."},
          {"mean_error", "mean error", distance / known, "", false,
           "The mean distance between a label and the true one."}};
}

template <class T>
cv::Mat as_image(const Buffer<T>& values, int height) {
  return cv::Mat(values.size(), 1, cv::DataType<T>::type, const_cast<T*>(values.data()))
      .reshape(1, height)
      .clone();
}

}  // namespace

void GridJob::check_ahead(const Shape& costs, const std::optional<Shape>& edge_weights,
                          const Settings& settings) {
  refuse_options(settings, factor_graph_options(), "UAI models, not for a cost volume");
  check_grid_entropy(settings);
  const GridProblem problem = problem_of_shape(costs);
  if (const Shape wanted{2, costs[0], costs[1]}; edge_weights && edge_weights != wanted) {
    throw InvalidInput("edge-weights",
                       fmt::format("the edge weights' size must be {} to match the costs, not {}",
                                   describe(wanted), describe(*edge_weights)));
  }
  check_memory(settings, problem.pixels() * problem.labels + solve_memory_bytes(problem, {}));
}

GridJob::GridJob(const GridInputs& inputs, Settings given)
    : Job(std::move(given)),
      problem_(problem_of_shape(inputs.costs.shape)),
      warm_start_(inputs.warm_start) {
  const bool weighted = count_of(inputs.edge_weights.numbers) > 0;
  check_ahead(inputs.costs.shape,
              weighted ? std::optional(inputs.edge_weights.shape) : std::nullopt, settings());
  problem_.costs = inputs.costs.numbers;
  problem_.edge_weights = inputs.edge_weights.numbers;
  problem_.smoothness = settings().smoothness({});
  if (!inputs.truth.empty()) truth_ = true_labels(inputs.truth, problem_);
}

SolveOptions GridJob::defaults(std::optional<double> /*epsilon*/) const {
  const double iterations = label_updates / static_cast<double>(count_of(problem_.costs));
  return {.acceptable_gap = acceptable_gap,
          .residual = grid_residual,
          .max_iterations =
              static_cast<int>(std::clamp(iterations, least_iterations, most_iterations))};
}

double GridJob::typical_step() const {
  const std::size_t edges = count_of(problem_.edge_weights);
  double sum = 0;
  for (std::size_t edge = 0; edge < edges; ++edge) {
    if (const double weight = number_at(problem_.edge_weights, edge); weight > 0) sum += weight;
  }
  return step_price(problem_.smoothness, edges > 0 ? sum / edges : 1);
}

Job::Temperatures GridJob::temperatures() const { return {.typical = typical_step()}; }

Job::Outcome GridJob::outcome() const { return {labels(), tolerance}; }

Report GridJob::solve(const SolveOptions& options, const Progress& progress) {
  check_beliefs_for("beliefs", settings(), options.epsilon);
  const std::size_t held = bytes_of(problem_.costs) + bytes_of(problem_.edge_weights);
  const std::size_t allowed = memory_allowed(settings());
  const GridOptions grid_options{
      .beliefs = settings().has("beliefs"),
      .margin = settings().wants_pictures,
      .update = settings().choice<Update>("update").value_or(GridOptions{}.update),
      .memory_limit = allowed - std::min(held, allowed)};
  solution_ = {};
  Report report{.model = fmt::format("The given grid of {} × {} pixels, with {} labels.",
                                     problem_.width, problem_.height, problem_.labels)};
  try {
    report.summary =
        solve_in_turn(1, options, progress, [&](int /*index*/, const SolveOptions& own) {
          GridSolver solver(problem_, grid_options);
          if (warm_start_ != nullptr) solver.warm_start(std::move(*warm_start_));
          solution_ = std::move(solver).run(own);
          // NOLINTNEXTLINE(bugprone-use-after-move): it gives away only its solution.
          if (warm_start_ != nullptr) *warm_start_ = solver.dual_state();
          return solution_.summary;
        }).summary;
  } catch (const NotEnoughMemory& error) {
    throw NotEnoughMemory(error.needed + held, allowed);
  }
  if (looks_labels_first(problem_)) {
    report.warnings.push_back(
        fmt::format("The costs were taken as height × width × labels, so as {} labels on {} rows. "
                    "If their labels "
                    "come first, move that axis to the end.",
                    problem_.labels, problem_.height));
  }
  record_model(report, problem_.smoothness, grid_options.update);
  if (!truth_.empty()) report.errors = label_errors(solution_.labeling, truth_);
  return report;
}

Picture GridJob::labels() const {
  const bool ordered = problem_.smoothness.penalty != Penalty::potts;
  return {"Label", as_image(solution_.labeling, problem_.height),
          ordered ? Look::quantity : Look::classes, "",
          "The choice at each pixel, by its place along the last axis of the costs."};
}

std::optional<Pictures> GridJob::pictures() const {
  if (!settings().wants_pictures) return std::nullopt;
  // A single run should show its doubts even at ε = 0, where the margin is still defined.
  const double epsilon = settings().for_comparison() ? solution_.summary.epsilon : typical_step();
  return Pictures{.result = labels(),
                  .uncertainty = rival_odds(as_image(solution_.margin, problem_.height), epsilon),
                  .truth = truth_,
                  .tolerance = tolerance};
}

}  // namespace normprod::jobs
