#include "grid/belief_search.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "grid/momentum.h"
#include "grid/widening_engine.h"
#include "monitor.h"

namespace normprod::grid {
namespace {

/// ε times the greatest value of the entropy, where that is convex.
std::optional<double> epsilon_bound(const GridMrf& model, Entropy entropy, double epsilon) {
  const auto pixels = static_cast<double>(model.pixels());
  const double edges = 2 * pixels - model.width - model.height;
  const double per_variable = epsilon * std::log(model.labels);
  if (entropy == Entropy::uniform) return std::max(2 * edges, 1.0) * per_variable;
  const bool tree = std::min(model.width, model.height) == 1;
  if (entropy == Entropy::trw || tree) return pixels * per_variable;
  return std::nullopt;
}

/// The lanes hold no infinity, so they leave a forbidden label a trace of belief.
template <class T>
void clear_forbidden(const GridMrf& model, const Buffer<T>& costs, Buffer<float>& beliefs) {
  tbb::parallel_for(std::size_t{0}, beliefs.size() / model.labels, [&](std::size_t pixel) {
    const auto own_costs = std::span(costs).subspan(pixel * model.labels, model.labels);
    const auto own = std::span(beliefs).subspan(pixel * model.labels, model.labels);
    if (std::ranges::none_of(own_costs, [](T cost) { return std::isinf(cost); })) return;
    float total = 0;
    for (int l = 0; l < model.labels; ++l) {
      total += own[l] = std::isinf(own_costs[l]) ? 0 : std::max(own[l], 1e-37F);
    }
    for (float& belief : own) belief /= total;
  });
}

class BeliefSearch {
 public:
  BeliefSearch(const GridMrf& model, const SolveOptions& options, const GridOptions& grid_options,
               Entropy entropy)
      : model_(model),
        options_(options),
        monitor_(options, Goal::beliefs),
        engine_(model, grid_options, entropy, options.epsilon),
        next_reading_(std::min(model.width, model.height) == 1 ? 1 : 8) {}

  GridSolution run() {
    std::optional<StopReason> stop;
    while (!stop) stop = iterate();
    if (!just_read_) read();

    GridSolution solution;
    solution.labeling = engine_->labeling();
    monitor_.offer_energy(feasible_energy(model_, solution.labeling));
    engine_->hand_over(solution);
    if (!model_.offsets.empty()) {
      for (std::size_t p = 0; p < solution.mean.size(); ++p) solution.mean[p] += model_.offsets[p];
    }
    std::visit(
        [&]<class T>(const Buffer<T>& costs) {
          if constexpr (std::is_floating_point_v<T>)
            clear_forbidden(model_, costs, solution.beliefs);
        },
        model_.costs);

    solution.summary = monitor_.finish(*stop);
    solution.summary.expected_energy = figures_.expected_energy;
    solution.summary.residual = figures_.residual;
    solution.summary.epsilon_bound =
        epsilon_bound(model_, engine_.setup().entropy, options_.epsilon);
    return solution;
  }

 private:
  std::optional<StopReason> iterate() {
    const int done = monitor_.summary().iterations;
    // Averaging costs an array, and only pays once the first steps have settled.
    const Averaging averaging = done >= 8 ? Averaging::for_beliefs : Averaging::none;
    const bool glimpse = monitor_.wants_glimpse();
    const auto free_bound = engine_->iterate(with_momentum(
        done, {.epsilon = options_.epsilon, .averaging = averaging, .read_labels = glimpse}));
    if (free_bound) monitor_.offer_bound(*free_bound);
    if (glimpse) engine_.show(monitor_, free_bound);
    just_read_ = false;
    if (done + 1 < next_reading_) return monitor_.end_iteration(options_.epsilon);

    read();
    const double bound = monitor_.summary().lower_bound;
    const bool progress = figures_.residual < 0.95 * least_residual_ ||
                          bound - read_bound_ > std::abs(figures_.expected_energy - bound) / 100;
    read_bound_ = bound;
    least_residual_ = std::min(least_residual_, figures_.residual);
    idle_readings_ = progress ? 0 : idle_readings_ + 1;
    next_reading_ += std::clamp(next_reading_ / (progress ? 2 : 8), 1, 200);
    const bool stalled = idle_readings_ == 3;

    // A residual below the lanes' own error says nothing about the model as given.
    const bool too_coarse = lanes_error() > options_.residual && engine_.can_widen();
    const bool widen = too_coarse && (stalled || figures_.residual <= lanes_error());
    const std::optional<StopReason> stop = monitor_.end_iteration(
        options_.epsilon, widen ? std::nullopt : std::optional(figures_.residual));
    if (stop) return stop;
    if (widen) {
      engine_.widen();
      just_read_ = false;
      idle_readings_ = 0;
      least_residual_ = 2;
      return std::nullopt;
    }
    return stalled ? std::optional(StopReason::stalled) : std::nullopt;
  }

  void read() {
    figures_ = engine_->read_beliefs(options_.epsilon);
    monitor_.offer_bound(engine_->lower_bound());
    just_read_ = true;
  }

  /// About how far off a probability can be through the lanes' arithmetic alone.
  double lanes_error() const {
    const double softmin_error = engine_.setup().scaling.precision == Precision::int16 ? 0.02 : 0;
    return std::min(softmin_error + 4 * engine_.resolution() / options_.epsilon, 0.1);
  }

  const GridMrf& model_;
  const SolveOptions& options_;
  Monitor monitor_;
  WideningEngine engine_;
  BeliefFigures figures_;
  int next_reading_;
  bool just_read_ = false;
  /// The bound at the last reading, the least residual so far, and readings since either improved.
  double read_bound_ = -std::numeric_limits<double>::infinity();
  double least_residual_ = 2;
  int idle_readings_ = 0;
};

}  // namespace

GridSolution search_beliefs(const GridMrf& model, const SolveOptions& options,
                            const GridOptions& grid_options, Entropy entropy) {
  return BeliefSearch(model, options, grid_options, entropy).run();
}

}  // namespace normprod::grid
