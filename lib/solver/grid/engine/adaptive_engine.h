#pragma once

#include <memory>

#include "grid/engine/engine.h"
#include "grid/tuning.h"
#include "search/ascent.h"

namespace normprod::grid {

/// An engine that sets its own step, starts at the least precision that resolves the model, and can
/// raise it.
class AdaptiveEngine final : public search::Ascent {
 public:
  /// `epsilon` is the highest temperature that the lanes must have room for.
  AdaptiveEngine(const EngineSetup& setup, double epsilon, const DualState& start);

  const EngineSetup& setup() const { return setup_; }
  double epsilon() const { return epsilon_; }
  DualState dual_state() { return engine_->dual_state(); }

  Traits traits() const override;
  std::optional<double> iterate(const search::Pass& pass) override;
  int iterations() const override { return iterations_; }
  double lower_bound() override { return engine_->lower_bound(); }
  Annealing annealing(int round) const override;

  double resolution() const override { return 1 / setup_.scaling.units; }
  double rounding_loss(const GridLabeling& labeling) const override;
  double belief_error(double epsilon) const override;
  bool can_raise_precision() const override {
    return setup_.scaling.precision < setup_.options.widest;
  }
  void raise_precision() override;
  bool anchor_rounding() override;
  /// A long parabola is dear to convolve with, so at ε = 0 it is first relaxed to its tangent
  /// beyond a likely jump.
  bool make_exact_for(const GridLabeling& labeling) override;

  GridLabeling labeling() override { return engine_->labeling(); }
  void polish() override { engine_->polish(); }
  std::vector<Rivals> closest_rivals(std::size_t count) override {
    return engine_->closest_rivals(count);
  }
  void deliver(GridSolution& solution) override;
  double energy(GridLabeling& labeling) const override;
  std::unique_ptr<search::Moves> moves(Monitor& monitor) const override;

  BeliefFigures read_beliefs(double epsilon) override { return engine_->read_beliefs(epsilon); }
  double most_entropy() const override;
  search::FreeEnergyBracket bracket_free_energy(double epsilon,
                                                std::span<const float> beliefs) override;

 private:
  void scale_for(Precision precision);

  EngineSetup setup_;
  double epsilon_;
  StepPolicy policy_;
  int iterations_ = 0;
  int exact_radius_;
  std::unique_ptr<Engine> engine_;
};

/// The energy of a labeling, once each forbidden label in it has given way to its pixel's cheapest.
/// The lanes hold no infinity, so a state far from converged can pick one.
double feasible_energy(const GridProblem& model, GridLabeling& labeling);

}  // namespace normprod::grid
