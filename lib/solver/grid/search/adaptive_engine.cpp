#include "grid/search/adaptive_engine.h"

#include <algorithm>
#include <cassert>
#include <climits>
#include <cmath>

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

std::optional<double> AdaptiveEngine::iterate(Step step) {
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
  constexpr AnnealingTuning tuned = tuning.annealing;
  const double warmest = setup_.magnitudes.typical_weight / tuned.weight_over_warmest;
  const double range = tuned.range * std::pow(tuned.range_growth, round);
  const double steps = tuned.steps * std::exp2(round);
  return {policy_.anneals ? warmest : 0, epsilon_, std::pow(range, -1 / steps), warmest / range};
}

void AdaptiveEngine::raise_precision() {
  assert(can_raise_precision());
  const DualState dual = engine_->dual_state();
  engine_.reset();
  scale_for(wider(setup_.scaling.precision));
  engine_ = make_engine(setup_, dual);
  engine_->relax_beyond(exact_radius_);
}

bool AdaptiveEngine::make_exact_up_to(int jump) {
  if (jump <= exact_radius_) return false;
  engine_->relax_beyond(exact_radius_ = jump + jump / 4);
  return true;
}

void AdaptiveEngine::trace(Monitor& monitor, std::optional<double> known_bound) const {
  monitor.add_to_trace(energy(setup_.model, engine_->labeling()),
                       known_bound ? *known_bound : engine_->lower_bound());
}

void AdaptiveEngine::scale_for(Precision precision) {
  setup_.scaling =
      choose_scaling(setup_.model, setup_.magnitudes, precision, setup_.entropy, epsilon_);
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
