#include <normprod/jobs/solve.h>

#include "run/on_grid.h"
#include "solve/pairwise_shapes.h"
#include "solve/slices.h"
#include "solve/solve_options.h"

#include <fmt/format.h>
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

/// The grid solver pads a thin grid to whole vectors, unless it can fold it.
bool is_too_thin(const GridProblem& grid, const SolveOptions& options) {
  constexpr int thickest = 16;
  const PairwiseSize size{grid.pixels(), 2 * grid.pixels(), grid.labels};
  return std::min(grid.width, grid.height) <= thickest &&
         solve_memory_bytes(grid, options) > solve_memory_bytes(size, options);
}

Update update_of(const Settings& settings) {
  return settings.choice<Update>("update").value_or(Update::round_trip);
}

Buffer<float> known_labels(const NumbersView& truth) {
  Buffer<float> labels(count_of(truth));
  const auto known = [](double label) {
    return label >= 0 && label < GridMrf::max_labels ? static_cast<float>(label) : NAN;
  };
  std::visit([&](auto all) { std::ranges::transform(all, labels.begin(), known); }, truth);
  return labels;
}

std::vector<ErrorFigure> label_errors(std::span<const std::int32_t> labeling,
                                      std::span<const float> truth, std::string_view node_word) {
  double known = 0;
  double wrong = 0;
  double distance = 0;
  for (std::size_t node = 0; node < labeling.size(); ++node) {
    const double error = std::abs(labeling[node] - static_cast<double>(truth[node]));
    if (std::isnan(error)) continue;
    known += 1;
    wrong += error > 0.5 ? 1 : 0;
    distance += error;
  }
  return {{"wrong_labels", "wrong labels", 100 * wrong / known, "%", false,
           fmt::format("The share of {}s whose label is not the true one.", node_word)},
          {"mean_error", "mean error", distance / known, "", false,
           "The mean distance between a label and the true one."}};
}

/// A view.
template <class T>
cv::Mat as_row(const Buffer<T>& values) {
  return {1, static_cast<int>(values.size()), cv::DataType<T>::type, const_cast<T*>(values.data())};
}

}  // namespace

void PairwiseJob::check_ahead(const PairwiseShapes& shapes, const Settings& settings) {
  refuse_options(settings, factor_graph_options(), "UAI models, not for a cost volume");
  check_grid_entropy(settings);
  const PairwiseProblem problem = problem_of_shapes(shapes, settings);
  const std::optional<GridProblem> grid = shapes.label_costs ? std::nullopt : as_grid(problem);
  require<UsageError>(grid || update_of(settings) != Update::one_way,
                      "{} one-way is for an image of 4 neighbours, without {}",
                      settings.spell("update"), settings.spell("label-costs"));
  const std::size_t edges = shapes.edges ? shapes.edges->front() : problem.edges();
  if (edges > PairwiseProblem::max_edges) {
    throw InvalidInput("edges", fmt::format("{} edges are past the limit of {} million", edges,
                                            PairwiseProblem::max_edges / 1'000'000));
  }
  const PairwiseSize size{problem.nodes(), edges, problem.labels};
  const std::size_t on_grid = grid ? solve_memory_bytes(*grid, {}) : SIZE_MAX;
  check_memory(settings,
               size.nodes * size.labels + std::min(on_grid, solve_memory_bytes(size, {})));
}

PairwiseJob::PairwiseJob(const PairwiseInputs& inputs, Settings given, DualState* warm_start)
    : Job(std::move(given)), warm_start_(warm_start) {
  const PairwiseShapes shapes = shapes_of(inputs);
  check_ahead(shapes, settings());
  problem_ = problem_of_shapes(shapes, settings());
  problem_.costs = inputs.costs.numbers;
  problem_.edge_weights = inputs.edge_weights.numbers;
  problem_.label_costs = inputs.label_costs.numbers;
  if (auto* list = std::get_if<EdgeList>(&problem_.graph))
    list->ends = ends_ = ends_of(inputs.edges.numbers);
  truth_ = known_labels(inputs.truth.numbers);
  require<UsageError>(warm_start == nullptr || as_grid(problem_),
                      "{} is for an image of 4 neighbours, without {}",
                      settings().spell("warm-start"), settings().spell("label-costs"));
}

SolveOptions PairwiseJob::defaults(std::optional<double> /*epsilon*/) const {
  // On a grid, one label update passes along two edges.
  const double updates =
      static_cast<double>(std::max(problem_.nodes(), problem_.edges() / 2)) * problem_.labels;
  return {.acceptable_gap = acceptable_gap,
          .residual = grid_residual,
          .max_iterations = static_cast<int>(
              std::clamp(label_updates / updates, least_iterations, most_iterations))};
}

double PairwiseJob::typical_step() const {
  const auto mean_of_positive = [](auto all) {
    double sum = 0;
    for (const double value : all) sum += value > 0 && std::isfinite(value) ? value : 0;
    return all.empty() ? 1 : sum / static_cast<double>(all.size());
  };
  return step_price(problem_.smoothness, std::visit(mean_of_positive, problem_.edge_weights) *
                                             std::visit(mean_of_positive, problem_.label_costs));
}

Job::Temperatures PairwiseJob::temperatures() const { return {.typical = typical_step()}; }

Job::Outcome PairwiseJob::outcome() const {
  return {{.values = as_row(solution_.labeling).clone(), .look = Look::classes},
          0,
          fmt::format("{}s", node_word(problem_))};
}

PairwiseSolution PairwiseJob::solve_within(std::size_t bytes, const SolveOptions& options) const {
  const bool beliefs = settings().has("beliefs");
  const bool margin = settings().wants_pictures && std::holds_alternative<Lattice>(problem_.graph);
  const Update update = update_of(settings());
  const std::optional<GridProblem> grid = as_grid(problem_);
  if (!grid || (warm_start_ == nullptr && is_too_thin(*grid, options))) {
    return normprod::solve(problem_, options,
                           {.beliefs = beliefs,
                            .margin = margin,
                            .plain = update == Update::plain,
                            .memory_limit = bytes});
  }
  GridSolver solver(
      *grid, {.beliefs = beliefs, .margin = margin, .update = update, .memory_limit = bytes});
  if (warm_start_ != nullptr) solver.warm_start(std::move(*warm_start_));
  GridSolution found = std::move(solver).run(options);
  // NOLINTNEXTLINE(bugprone-use-after-move): it gives away only its solution.
  if (warm_start_ != nullptr) *warm_start_ = solver.dual_state();
  return {std::move(found.labeling), std::move(found.summary), std::move(found.beliefs),
          std::move(found.margin)};
}

Report PairwiseJob::solve(const SolveOptions& options, const Progress& progress) {
  check_beliefs_for("beliefs", settings(), options.epsilon);
  // The edges are held twice: as given, and as node numbers.
  const std::size_t held = bytes_of(problem_.costs) + bytes_of(problem_.edge_weights) +
                           2 * std::span(ends_).size_bytes();
  const std::size_t allowed = memory_allowed(settings());
  solution_ = {};
  Report report{.model = describe(problem_)};
  try {
    report.summary =
        solve_in_turn(1, options, progress, [&](int /*index*/, const SolveOptions& own) {
          return (solution_ = solve_within(allowed - std::min(held, allowed), own)).summary;
        }).summary;
  } catch (const NotEnoughMemory& error) {
    throw NotEnoughMemory(error.needed + held, allowed);
  }
  if (std::isinf(report.summary.energy)) {
    report.warnings.emplace_back(
        "These labels include a forbidden pair. No labeling without one was found, and there may "
        "be none.");
  }
  if (const auto doubt = doubt_about_axes(problem_)) report.warnings.push_back(*doubt);
  record_model(report, problem_.smoothness, update_of(settings()));
  if (problem_.has_matrix()) {
    for (const char* name : {"smoothness", "truncation"}) report.settings.erase(name);
  }
  if (!truth_.empty())
    report.errors = label_errors(solution_.labeling, truth_, node_word(problem_));
  return report;
}

Picture PairwiseJob::labels() const {
  const Slices slices(std::get<Lattice>(problem_.graph));
  const bool ordered = problem_.smoothness.penalty != Penalty::potts && !problem_.has_matrix();
  return {"Label", slices.laid_out(as_row(solution_.labeling)),
          ordered ? Look::quantity : Look::classes, "",
          fmt::format("The choice at each {}, by its place along the last axis of the costs.{}",
                      node_word(problem_), slices.caption())};
}

std::optional<Pictures> PairwiseJob::pictures() const {
  const auto* lattice = std::get_if<Lattice>(&problem_.graph);
  if (!settings().wants_pictures || lattice == nullptr) return std::nullopt;
  const Slices slices(*lattice);
  // A single run should show its doubts even at ε = 0, where the margin is still defined.
  const double epsilon = settings().for_comparison() ? solution_.summary.epsilon : typical_step();
  Picture odds = rival_odds(as_row(solution_.margin), epsilon);
  odds.values = slices.laid_out(odds.values);
  return Pictures{
      .result = labels(), .uncertainty = odds, .truth = slices.laid_out(as_row(truth_))};
}

}  // namespace normprod::jobs
