#include <normprod/solver/grid_solver.h>

#include <normprod/core/require.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "grid/engine/adaptive_engine.h"
#include "grid/memory.h"
#include "grid/shortcuts/chain.h"
#include "grid/shortcuts/folded_search.h"
#include "grid/shortcuts/window_search.h"
#include "search/belief_search.h"
#include "search/labeling_search.h"

namespace normprod {
namespace {

void validate(const DualState& dual, const GridProblem& problem) {
  require(dual.labels > 0 && dual.shares.size() == problem.pixels() * dual.labels &&
              (dual.first_labels.empty() || dual.first_labels.size() == problem.pixels()),
          "a warm start must have as many pixels as the problem");
  require(std::isnormal(dual.units) && dual.units > 0 &&
              std::ranges::all_of(dual.shares, [](float share) { return std::isfinite(share); }),
          "a warm start's numbers must be finite, and its units positive");
}

DualState in_windows_of(const GridProblem& problem, DualState dual) {
  if (dual.labels == problem.labels && std::ranges::equal(dual.first_labels, problem.offsets)) {
    return dual;
  }
  DualState moved{Buffer<float>(problem.pixels() * problem.labels),
                  dual.units,
                  problem.labels,
                  {problem.offsets.begin(), problem.offsets.end()}};
  tbb::parallel_for(std::size_t{0}, problem.pixels(), [&](std::size_t pixel) {
    const std::int64_t first = dual.first_labels.empty() ? 0 : dual.first_labels[pixel];
    for (int l = 0; l < problem.labels; ++l) {
      const auto nearest =
          std::clamp<std::int64_t>(problem.offset(pixel) + l - first, 0, dual.labels - 1);
      moved.shares[pixel * problem.labels + l] = dual.shares[pixel * dual.labels + nearest];
    }
  });
  return moved;
}

}  // namespace

struct GridSolver::State {
  DualState dual_state() {
    if (engine) return engine->dual_state();
    return relaxation ? relaxation->dual_state() : start;
  }

  void restart_from(DualState dual) {
    engine.reset();
    relaxation.reset();
    start = dual.shares.empty() ? DualState{} : in_windows_of(problem, std::move(dual));
  }

  /// The lanes are scaled for one ε, so another needs a new engine.
  grid::AdaptiveEngine& engine_for(const SolveOptions& run) {
    const grid::EngineSetup setup = setup_for(run);
    if (engine && engine->setup().entropy != setup.entropy) restart_from({});
    if (relaxation || (engine && engine->epsilon() != run.epsilon)) restart_from(dual_state());
    if (!engine) engine.emplace(setup, run.epsilon, std::exchange(start, {}));
    return *engine;
  }

  grid::EngineSetup setup_for(const SolveOptions& run) const {
    GridOptions fitted = options;
    fitted.widest = grid::affordable_precision(problem, run, options);
    return {problem, fitted, magnitudes, run.entropy.value_or(Entropy::trw)};
  }

  std::unique_ptr<grid::Relaxation> relaxation_for(const SolveOptions& run) const {
    if (const int pieces = grid::FoldedSearch::pieces_for(problem, run); pieces > 1) {
      return std::make_unique<grid::FoldedSearch>(problem, options, pieces);
    }
    const grid::EngineSetup setup = setup_for(run);
    if (!grid::suits_windows(problem, setup.options, setup.entropy)) return nullptr;
    return std::make_unique<grid::WindowSearch>(setup);
  }

  StopReason search_labeling(Monitor& monitor) {
    const SolveOptions& run = monitor.options();
    if (!engine && !relaxation && start.shares.empty()) relaxation = relaxation_for(run);
    if (relaxation) {
      if (const auto stop = relaxation->run(monitor, best)) return *stop;
      if (!grid::fits(problem, run, options)) return StopReason::stalled;
    }
    return search::search_labeling(engine_for(run), monitor, best);
  }

  GridProblem problem;
  GridOptions options;
  grid::Magnitudes magnitudes;
  /// At most one of these three holds the dual state.
  DualState start;
  std::unique_ptr<grid::Relaxation> relaxation;
  std::optional<grid::AdaptiveEngine> engine;
  GridSolution best;
};

GridSolver::GridSolver(const GridProblem& problem, const GridOptions& options)
    : state_(std::make_unique<State>()) {
  require(options.narrowest <= options.widest,
          "the narrowest precision must not be wider than the widest");
  validate(problem);
  state_->problem = problem;
  state_->options = options;
  state_->magnitudes = grid::measure(problem);
}

GridSolver::GridSolver(GridSolver&&) noexcept = default;
GridSolver& GridSolver::operator=(GridSolver&&) noexcept = default;
GridSolver::~GridSolver() = default;

void GridSolver::warm_start(DualState start) {
  if (!start.shares.empty()) validate(start, state_->problem);
  state_->restart_from(std::move(start));
}

DualState GridSolver::dual_state() { return state_->dual_state(); }

const GridSolution& GridSolver::run(const SolveOptions& options) & {
  State& state = *state_;
  Monitor monitor(options, options.epsilon > 0 ? Goal::beliefs : Goal::labeling);
  require(options.entropy != Entropy::convex_bethe,
          "the entropy convex-bethe is for general graphs; on a grid use trw, which has the same "
          "numbers away from the border");
  require(options.epsilon > 0 || !(state.options.beliefs || state.options.moments),
          "beliefs need an epsilon above 0");
  monitor.set_origin(state.magnitudes.floor * static_cast<double>(state.problem.pixels()));
  if (grid::is_exact_chain(state.problem, options.entropy.value_or(Entropy::trw))) {
    return state.best = grid::solve_chain(state.setup_for(options), monitor);
  }

  monitor.offer_bound(state.best.summary.lower_bound);
  if (options.epsilon > 0) {
    state.best = search::search_beliefs(state.engine_for(options), monitor);
    if (!state.options.beliefs) state.best.beliefs = {};
  } else {
    monitor.offer_energy(state.best.summary.energy);
    const StopReason stop = state.search_labeling(monitor);
    state.best.summary = monitor.finish(stop);
  }
  return state.best;
}

GridSolution GridSolver::run(const SolveOptions& options) && {
  run(options);
  return std::exchange(state_->best, {});
}

GridSolution solve(const GridMrf& model, const SolveOptions& options,
                   const GridOptions& grid_options) {
  return GridSolver(model, grid_options).run(options);
}

Buffer<float> sweep_once(const GridProblem& problem, double epsilon) {
  validate(problem);
  require(std::isnormal(epsilon) && epsilon > 0, "beliefs need an epsilon above 0");
  grid::EngineSetup setup{problem, {}, grid::measure(problem), Entropy::bethe};
  setup.scaling =
      grid::choose_scaling(problem, setup.magnitudes, Precision::int16, Entropy::bethe, epsilon);
  const std::unique_ptr<grid::Engine> engine = grid::make_engine(setup);
  engine->iterate({.epsilon = epsilon});
  return engine->last_beliefs(epsilon);
}

std::string_view name(Update update) {
  constexpr std::array names{"round-trip", "one-way", "plain"};
  return names.at(static_cast<std::size_t>(update));
}

std::string_view instruction_set() { return grid::instruction_set(); }

}  // namespace normprod
