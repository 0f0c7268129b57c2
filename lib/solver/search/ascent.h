#pragma once

#include <normprod/solver/grid_solver.h>

#include <memory>
#include <optional>
#include <vector>

#include "annealing.h"
#include "monitor.h"
#include "moves/moves.h"
#include "search/tuning.h"
#include "units.h"

namespace normprod::search {

/// What a running average of the marginals is for.
enum class Averaging {
  none,
  /// Momentum makes the marginals swing, and their average gives far better labels.
  for_labels,
  /// Only a marginal's distance from the average is handed over. As the average catches up, the
  /// steps vanish and the two marginals agree, which beliefs need and the bound does not.
  for_beliefs
};

/// What a search asks of one iteration.
struct Pass {
  double epsilon = 0;
  /// Softmins need only be near: the temperature is a means, and not the goal.
  bool rough = false;
  /// An ascent that needs no averages ignores this.
  Averaging averaging = Averaging::none;
  /// Take each node's best label, and with it perhaps its `Rivals`.
  bool read_labels = false;
  bool read_rivals = false;
  /// Probably no pass will follow.
  bool last = false;
};

struct BeliefFigures {
  double expected_energy = 0;
  double residual = 0;
};

/// The least free energy lies between these two.
struct FreeEnergyBracket {
  double lower = 0;
  double upper = 0;
};

/// Norm-product on one pairwise model, as the searches see it. It sets its own steps, and works in
/// rounded numbers whose precision it can raise. All that it reports is of the model as given.
class Ascent {
 public:
  struct Traits {
    std::size_t nodes = 0;
    int labels = 0;
    NumbersView costs;
    Entropy entropy = Entropy::trw;
    /// Every labeling's energy is an integer.
    bool integral = false;
    /// Labelings may be improved after they are read.
    bool polish = true;
    Tuning tuning;
  };

  virtual ~Ascent() = default;
  virtual Traits traits() const = 0;

  /// Returns the lower bound when it comes free.
  virtual std::optional<double> iterate(const Pass& pass) = 0;
  /// Since its start, in all runs.
  virtual int iterations() const = 0;
  /// The bound that the present state proves.
  virtual double lower_bound() = 0;
  /// The temperatures of a round of annealing, counted from 0.
  virtual Annealing annealing(int round) const = 0;

  /// The least difference in energy that the numbers can tell.
  virtual double resolution() const = 0;
  /// The most of a labeling's gap that rounding and clipping could account for.
  virtual double rounding_loss(const GridLabeling& labeling) const = 0;
  /// About how far off a probability can be through the arithmetic alone.
  virtual double belief_error(double epsilon) const = 0;
  virtual bool can_raise_precision() const = 0;
  virtual void raise_precision() = 0;
  /// Rounds anew, so that the labels last taken lose nothing by it. False if it cannot.
  virtual bool anchor_rounding() { return false; }
  /// Drops any relaxation of the model that this labeling shows to matter, and says if there was
  /// one.
  virtual bool make_exact_for(const GridLabeling& /*labeling*/) { return false; }

  /// The labels last taken or polished.
  virtual GridLabeling labeling() = 0;
  /// Improves them by local moves.
  virtual void polish() = 0;
  /// Of those last taken, about `count` in which the first leads least, in the order of the nodes.
  virtual std::vector<Rivals> closest_rivals(std::size_t count) = 0;
  /// Moves the per-node results last taken into `solution`.
  virtual void deliver(GridSolution& solution) = 0;
  /// May first replace labels that are forbidden.
  virtual double energy(GridLabeling& labeling) const = 0;
  /// In the memory that is left, and until the monitor says to stop.
  virtual std::unique_ptr<Moves> moves(Monitor& monitor) const = 0;

  /// Takes each node's beliefs and most probable label.
  virtual BeliefFigures read_beliefs(double epsilon) = 0;
  /// These two are for a convex entropy. The beliefs are those last read.
  virtual double most_entropy() const = 0;
  virtual FreeEnergyBracket bracket_free_energy(double epsilon, std::span<const float> beliefs) = 0;

  /// Gives the trace the energy of the labels last taken, and the bound, found now unless known.
  void trace(Monitor& monitor, std::optional<double> known_bound) {
    GridLabeling labels = labeling();
    monitor.add_to_trace(energy(labels), known_bound ? *known_bound : lower_bound());
  }
};

/// About the longest `lead(node)` among the `count` nodes where it is least.
template <class Lead>
double lead_of_closest(std::size_t count, std::size_t nodes, Lead lead) {
  constexpr std::size_t samples = 4001;
  std::vector<double> sample = sample_evenly(nodes, lead, samples);
  const auto last = sample.begin() + std::min(count * sample.size() / nodes, sample.size() - 1);
  std::ranges::nth_element(sample, last);
  return *last;
}

/// A round of annealing down to `target`, for edges of this typical weight.
inline Annealing annealing_round(int round, double typical_weight, double target) {
  constexpr AnnealingTuning tuned;
  const double warmest = typical_weight / tuned.weight_over_warmest;
  const double range = tuned.range * std::pow(tuned.range_growth, round);
  const double steps = tuned.steps * std::exp2(round);
  return {warmest, target, std::pow(range, -1 / steps), warmest / range};
}

}  // namespace normprod::search
