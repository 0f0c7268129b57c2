#include "grid/engine/adaptive_engine.h"

#include <algorithm>
#include <cassert>
#include <climits>
#include <cmath>

#include "grid/certificate/free_energy.h"
#include "grid/memory.h"
#include "grid/moves.h"

namespace normprod::grid {
namespace {

Precision wider(Precision precision) {
  return precision == Precision::int16 ? Precision::float32 : Precision::float64;
}

/// The way there is not averaged, so with round trips the marginals would never agree.
StepPolicy policy_at(double epsilon, Update update) {
  return step_policy(epsilon > 0 && update == Update::round_trip ? Update::one_way : update);
}

/// Half of the jump that costs as much as a pixel's worst label, if that saves much.
int likely_jump(const EngineSetup& setup, double epsilon) {
  constexpr double shortest = 8;
  const Smoothness& smoothness = setup.model.smoothness;
  const double longest = std::min<double>(std::sqrt(smoothness.truncation), setup.model.labels);
  const double likely = std::max(
      shortest, std::sqrt(setup.magnitudes.typical_spread / setup.magnitudes.typical_weight) / 2);
  const bool relaxes =
      epsilon == 0 && smoothness.penalty == Penalty::quadratic && 2 * likely < longest;
  return relaxes ? static_cast<int>(likely) : INT_MAX;
}

template <class Visit>
void for_each_jump(const GridLabeling& labeling, std::size_t width, const Visit& visit) {
  for (std::size_t first = 0; first < labeling.size(); first += width) {
    for (std::size_t p = first + 1; p < first + width; ++p) visit(labeling[p] - labeling[p - 1]);
  }
  for (std::size_t p = width; p < labeling.size(); ++p) visit(labeling[p] - labeling[p - width]);
}

}  // namespace

AdaptiveEngine::AdaptiveEngine(const EngineSetup& setup, double epsilon, const DualState& start)
    : setup_(setup),
      epsilon_(epsilon),
      policy_(policy_at(epsilon, setup.options.update)),
      exact_radius_(likely_jump(setup_, epsilon)) {
  scale_for(setup.options.narrowest);
  while (!setup_.scaling.resolved && can_raise_precision())
    scale_for(wider(setup_.scaling.precision));
  engine_ = make_engine(setup_, start);
  engine_->relax_beyond(exact_radius_);
}

search::Ascent::Traits AdaptiveEngine::traits() const {
  search::Tuning searches;
  searches.labeling.first_decoding =
      setup_.options.first_decoding.value_or(searches.labeling.first_decoding);
  return {.nodes = setup_.model.pixels(),
          .labels = setup_.model.labels,
          .costs = setup_.model.costs,
          .entropy = setup_.entropy,
          .integral = setup_.magnitudes.integral,
          .polish = setup_.options.polish,
          .tuning = searches};
}

std::optional<double> AdaptiveEngine::iterate(const search::Pass& pass) {
  Step step{.epsilon = pass.epsilon,
            .rough = pass.rough,
            .averaging = pass.averaging,
            .read_labels = pass.read_labels,
            .read_rivals = pass.read_rivals,
            .last = pass.last};
  const double maturity = std::min(iterations_ / policy_.ramp, 1.0);
  step.gain = policy_.gain * std::pow(policy_.gain_decay, maturity) *
              (1 + policy_.boost * std::pow(policy_.boost_decay, iterations_));
  step.momentum = iterations_ == 0
                      ? policy_.first_momentum
                      : 1 - policy_.friction * std::pow(policy_.friction_decay, maturity);
  step.outward_share = policy_.outward_share;
  ++iterations_;
  return engine_->iterate(step);
}

Annealing AdaptiveEngine::annealing(int round) const {
  return search::annealing_round(round, policy_.anneals ? setup_.magnitudes.typical_weight : 0,
                                 epsilon_);
}

double AdaptiveEngine::rounding_loss(const GridLabeling& labeling) const {
  if (!setup_.scaling.lossless) return HUGE_VAL;
  Smoothness unit = setup_.model.smoothness;
  unit.weight = 1;
  double penalties = 0;
  for_each_jump(labeling, setup_.model.width, [&](int jump) { penalties += unit.cost(jump); });
  return (4 * static_cast<double>(setup_.model.pixels()) + penalties) * resolution();
}

double AdaptiveEngine::belief_error(double epsilon) const {
  const double softmin_error = setup_.scaling.precision == Precision::int16 ? 0.02 : 0;
  return std::min(softmin_error + 4 * resolution() / epsilon, 0.1);
}

void AdaptiveEngine::raise_precision() {
  assert(can_raise_precision());
  const DualState dual = engine_->dual_state();
  engine_.reset();
  scale_for(wider(setup_.scaling.precision));
  engine_ = make_engine(setup_, dual);
  engine_->relax_beyond(exact_radius_);
}

bool AdaptiveEngine::anchor_rounding() {
  if (setup_.entropy != Entropy::trw) return false;
  engine_->anchor_rounding();
  return true;
}

bool AdaptiveEngine::make_exact_for(const GridLabeling& labeling) {
  if (exact_radius_ == INT_MAX) return false;
  int longest = 0;
  for_each_jump(labeling, setup_.model.width,
                [&](int jump) { longest = std::max(longest, std::abs(jump)); });
  if (longest <= exact_radius_) return false;
  engine_->relax_beyond(exact_radius_ = longest + longest / 4);
  return true;
}

void AdaptiveEngine::deliver(GridSolution& solution) {
  engine_->deliver(solution);
  if (setup_.model.offsets.empty()) return;
  for (std::size_t p = 0; p < solution.mean.size(); ++p)
    solution.mean[p] += setup_.model.offsets[p];
}

std::unique_ptr<search::Moves> AdaptiveEngine::moves(Monitor& monitor) const {
  const std::size_t spare = spare_bytes(setup_.model, monitor.options(), setup_.options);
  return std::make_unique<Moves>(setup_, spare / Moves::bytes_per_node, monitor.progress());
}

double AdaptiveEngine::most_entropy() const {
  const GridProblem& model = setup_.model;
  const auto pixels = static_cast<double>(model.pixels());
  const double edges = 2 * pixels - model.width - model.height;
  return std::log(model.labels) * (setup_.entropy == Entropy::uniform ? 2 * edges : pixels);
}

FreeEnergyBracket AdaptiveEngine::bracket_free_energy(double epsilon,
                                                      std::span<const float> beliefs) {
  return grid::bracket_free_energy(setup_, epsilon,
                                   {beliefs, engine_->dual_state(), engine_->edge_messages()});
}

void AdaptiveEngine::scale_for(Precision precision) {
  setup_.scaling =
      choose_scaling(setup_.model, setup_.magnitudes, precision, setup_.entropy, epsilon_);
}

double AdaptiveEngine::energy(GridLabeling& labeling) const {
  return feasible_energy(setup_.model, labeling);
}

double feasible_energy(const GridProblem& model, GridLabeling& labeling) {
  const double as_read = energy(model, labeling);
  if (std::isfinite(as_read)) return as_read;
  for (std::size_t pixel = 0; pixel < model.pixels(); ++pixel) {
    if (std::isfinite(model.cost(pixel, labeling[pixel]))) continue;
    for (int label = model.offset(pixel); label < model.offset(pixel) + model.labels; ++label) {
      if (model.cost(pixel, label) < model.cost(pixel, labeling[pixel])) labeling[pixel] = label;
    }
  }
  return energy(model, labeling);
}

}  // namespace normprod::grid
