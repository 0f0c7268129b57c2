#pragma once

#include <normprod/solver/pairwise_solver.h>

#include "pairwise/engine.h"
#include "search/ascent.h"

namespace normprod::pairwise {

/// An iteration is a sweep back, whose messages get Nesterov's momentum, and a plain sweep forward.
/// That one's dual is a bound, whatever the momentum has done.
class SweepAscent final : public search::Ascent {
 public:
  /// The problem must be valid, and its floats must fit the memory limit.
  SweepAscent(const PairwiseProblem& problem, const SolveOptions& options,
              const PairwiseOptions& own_options);

  const Model& model() const { return model_; }

  Traits traits() const override;
  std::optional<double> iterate(const search::Pass& pass) override;
  int iterations() const override { return iterations_; }
  double lower_bound() override;
  Annealing annealing(int round) const override;

  double resolution() const override { return 1 / scaling_.units; }
  double rounding_loss(const GridLabeling& labeling) const override;
  double belief_error(double epsilon) const override;
  bool can_raise_precision() const override;
  void raise_precision() override;

  GridLabeling labeling() override;
  void polish() override { engine_->polish(); }
  std::vector<search::Rivals> closest_rivals(std::size_t count) override;
  void deliver(GridSolution& solution) override;
  double energy(GridLabeling& labeling) const override;
  std::unique_ptr<search::Moves> moves(Monitor& monitor) const override;

  search::BeliefFigures read_beliefs(double epsilon) override;
  double most_entropy() const override;
  search::FreeEnergyBracket bracket_free_energy(double epsilon,
                                                std::span<const float> beliefs) override;

 private:
  /// Returns the figures of the forward sweep.
  SweepFigures sweep_both_ways(Sweep forward, Readings* backward_readings = nullptr);
  /// Of a sweep on a copy of the messages.
  double dual(Precision precision, Entropy entropy, double epsilon);
  void need_shares();
  /// For minimum cuts. Room is kept for doubles, if they fit.
  std::size_t spare_bytes() const;

  Model model_;
  PairwiseOptions options_;
  std::size_t memory_limit_;
  std::size_t float_bytes_;
  std::size_t double_bytes_;
  Scaling scaling_;
  std::unique_ptr<Engine> engine_;
  Readings readings_;
  /// The labels last taken are those of the beliefs, and not a decoding.
  bool labels_from_beliefs_ = false;
  int iterations_ = 0;
  int since_restart_ = 0;
  double last_bound_ = -HUGE_VAL;
};

}  // namespace normprod::pairwise
