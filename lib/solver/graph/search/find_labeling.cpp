#include "annealing.h"
#include "graph/messages/softmin.h"
#include "graph/search/runs.h"
#include "graph/tightening/tightening.h"
#include "graph/tuning.h"

#include <algorithm>
#include <cmath>

namespace normprod::graph {
namespace {

/// Work is counted in table entries, and this many take several seconds.
constexpr double long_work = 1e9;

/// Message passing and the search for labelings take turns. Their shares are counted in work, not
/// in time, so that every run gives the same result.
class LabelingRun {
 public:
  LabelingRun(Problem& problem, Monitor& monitor)
      : problem_(problem),
        options_(problem.options),
        monitor_(monitor),
        search_(problem.graph, problem.energy, problem.graph_options.polish, monitor) {
    start_from({});
    first_sweep_work_ = static_cast<double>(iteration_->messages().sweep_work());
  }

  GraphSolution solve() {
    const int regions_before = problem_.graph.region_count();
    bool at_fixed_point = !problem_.method.convex && seek_fixed_point();
    if (problem_.graph_options.tighten) tighten();
    if (problem_.method.convex) {
      solve_relaxation();
      at_fixed_point = false;
    }
    if (!stop_) search_.decode();
    keep_searching();
    search_.find_any(options_.epsilon);

    std::optional<BeliefFigures> figures;
    if (options_.epsilon > 0)
      figures.emplace(problem_, *iteration_, beliefs_at(options_.epsilon), monitor_);
    const StopReason ending = monitor_.gap_reached() ? StopReason::gap
                              : at_fixed_point       ? StopReason::converged
                                                     : StopReason::stalled;
    GraphSolution solution{.labeling = search_.best(),
                           .summary = monitor_.finish(stop_.value_or(ending)),
                           .added_regions = problem_.graph.region_count() - regions_before};
    solution.summary.lp_upper_bound = std::min(lp_upper_bound_, solution.summary.energy);
    if (figures) figures->add_to(solution.summary);
    return solution;
  }

 private:
  double bound() const { return monitor_.summary().lower_bound; }
  double gap() const { return monitor_.summary().energy - bound(); }

  /// A change in energy or bound that is too small to work for.
  double negligible() const {
    const double size = std::max(std::abs(bound()), iteration_->finest_energy());
    return std::max(tuning.progress.negligible * options_.relative_gap, 1e-11) * size;
  }
  /// Where a gap will remain, the bound need not come as near to the LP optimum.
  double lp_tolerance() const {
    return std::max(negligible(), search_.found() ? tuning.progress.lp_tolerance * gap() : 0);
  }
  bool lp_is_solved() const {
    return std::min(lp_upper_bound_, monitor_.summary().energy) - bound() <= lp_tolerance();
  }

  /// Regions can raise a bound by ever less, for hours. So with them, the ascent ends once it has
  /// more than doubled its work without closing much of the gap.
  bool may_ascend() const {
    return !stop_ &&
           (!problem_.graph_options.tighten ||
            message_work_ < 2 * work_at_milestone_ + long_work + 1000 * first_sweep_work_);
  }

  void start_from(std::vector<double> messages) {
    iteration_.emplace(problem_.graph, problem_.method, problem_.graph_options.damping, monitor_,
                       std::move(messages));
    search_.follow(iteration_->messages());
    lp_upper_bound_ = infinity;
  }

  Beliefs beliefs_at(double epsilon) const {
    Beliefs beliefs(iteration_->messages());
    beliefs.update(epsilon);
    return beliefs;
  }

  /// Some sweeps, and the search's turn. Returns the bound that the messages now give.
  double advance(double epsilon) {
    const int sweeps = std::clamp(monitor_.summary().iterations, 2, 10);
    stop_ = iteration_->run(sweeps, epsilon);
    const double current = monitor_.overdue() ? bound() : iteration_->offer_bound();
    const auto work = static_cast<double>(sweeps * iteration_->messages().sweep_work());
    message_work_ += work;
    if (!(bound() - bound_at_milestone_ < tuning.tightening.milestone * gap())) {
      bound_at_milestone_ = bound();
      work_at_milestone_ = message_work_;
    }
    search_.take_turn(work);
    if (!stop_) stop_ = monitor_.end_iteration(epsilon);
    return current;
  }

  /// Non-convex messages may never settle. They get ever more damping, while there is more to give.
  bool seek_fixed_point() {
    constexpr int window = 10;
    for (Plateau progress(window); !stop_;) {
      advance(options_.epsilon);
      const double change = iteration_->last_change();
      if (change <= 1e-9 * (iteration_->typical_energy() + options_.epsilon)) return true;
      if (!progress.reached(-std::log(change), tuning.progress.least_fall)) continue;
      if (!iteration_->damp()) break;
      progress = Plateau(window);
    }
    return false;
  }

  struct Stage {
    /// How far the dual at this temperature lies below the bound.
    double smoothing = 0;
    int checks = 0;
  };

  /// Stays at one temperature until the dual has all but stopped rising.
  Stage settle(double epsilon, int patience, bool is_last) {
    // Under a limit, there must be time left for the lower temperatures.
    const double latest_end = is_last || !problem_.graph_options.pace
                                  ? infinity
                                  : monitor_.share_of_limit() + tuning.annealing.stage_share;
    Stage stage;
    for (Plateau progress(1); stage.checks < 50 * patience && may_ascend();) {
      ++stage.checks;
      const double sharp = advance(epsilon);
      if (stop_) break;
      const double smooth = epsilon > 0 ? iteration_->dual_at(epsilon) : sharp;
      stage.smoothing = sharp - smooth;
      const double worthwhile =
          is_last ? lp_tolerance() : tuning.annealing.settled * std::min(stage.smoothing, gap());
      if (progress.reached(smooth, worthwhile / patience)) break;
      if (monitor_.share_of_limit() > latest_end) break;
    }
    return stage;
  }

  /// Lowers the temperature in steps, and returns the last. That is the one asked for, unless the
  /// LP is solved sooner, or smoothing comes to cost no more than `gap_share` of the gap.
  double cool_from(double start, int patience, double gap_share) {
    Annealing annealing(problem_.graph_options.anneal ? start : 0, options_.epsilon,
                        tuning.annealing.cooling, 1e-14 * iteration_->finest_energy());
    while (true) {
      const double epsilon = annealing.epsilon();
      const Stage stage = settle(epsilon, patience, annealing.at_target());
      if (!may_ascend()) return epsilon;
      search_.decode();
      if (epsilon > 0 && problem_.graph.is_factor_graph()) {
        lp_upper_bound_ = std::min(lp_upper_bound_, beliefs_at(epsilon).upper_bound(0));
      }
      if (annealing.at_target() || (options_.epsilon == 0 && lp_is_solved()) ||
          (search_.found() && stage.smoothing < gap_share * gap())) {
        return epsilon;
      }
      annealing.cool();
      if (stage.checks <= 2) annealing.cool();
      while (stage.smoothing < tuning.annealing.skipped * lp_tolerance() && !annealing.at_target())
        annealing.cool();
    }
  }

  /// Cooling too fast leaves the bound short of the LP optimum. So it is repeated, more slowly
  /// each time, until the bound is known to be there or gains no more.
  void solve_relaxation() {
    double start = iteration_->warm_epsilon();
    for (int patience = 1; patience <= 256 && may_ascend(); patience *= 4, start /= 4) {
      const double before = bound();
      cool_from(start, patience, 0);
      if (lp_is_solved() || (patience > 1 && bound() - before <= lp_tolerance())) return;
      if (start <= options_.epsilon) return;
    }
  }

  /// Adds regions while they raise the bound. After a round that gains little, the next tries
  /// harder.
  void tighten() {
    constexpr double gap_share = tuning.tightening.smoothing;
    constexpr int most_effort = 2;
    Tightening tightening(problem_.graph);
    double epsilon = iteration_->warm_epsilon();
    if (problem_.method.convex) epsilon = cool_from(epsilon, 1, gap_share);
    for (int effort = 0; effort <= most_effort && may_ascend() && search_.found();) {
      if (gap() <= negligible()) return;
      add_regions(tightening.next_batch(iteration_->messages(), search_.best(), gap(), effort,
                                        monitor_.progress()));
      const double before = bound();
      if (problem_.method.convex) {
        epsilon = cool_from(std::min(4 * epsilon, iteration_->warm_epsilon()), 1 << effort,
                            gap_share / (1 << effort));
      }
      effort = bound() - before > std::max(negligible(), tuning.tightening.poor_gain * gap())
                   ? 0
                   : effort + 1;
    }
  }

  /// New regions have no energy and no messages, so the bound carries over.
  void add_regions(const std::vector<std::vector<int>>& scopes) {
    if (scopes.empty() || monitor_.stop_requested()) return;
    std::vector<double> messages = iteration_->messages().messages();
    nest_regions(problem_.graph, scopes);
    if (options_.epsilon == 0 && monitor_.overdue()) {
      stop_ = monitor_.end_iteration(0);  // No beliefs will be read, so the old messages can stay.
      return;
    }
    const CountingNumbers numbers = counting_numbers(problem_.graph, Entropy::uniform);
    problem_.method = {.numbers = numbers, .dual_numbers = numbers, .convex = true};
    start_from(std::move(messages));
  }

  /// Once the bound has done what it can, the search goes on alone while it finds something.
  void keep_searching() {
    double work_at_gain = search_.work();
    double energy_at_gain = monitor_.summary().energy;
    while (!stop_ && gap() > negligible() && (problem_.graph_options.polish || !search_.found())) {
      const double patience =
          search_.found() ? std::min(2e4 * first_sweep_work_, long_work / 2) : long_work / 2;
      if (search_.work() - work_at_gain >= patience) return;
      search_.explore();
      if (monitor_.summary().energy + negligible() < energy_at_gain) {
        work_at_gain = search_.work();
        energy_at_gain = monitor_.summary().energy;
      }
      stop_ = monitor_.end_iteration(options_.epsilon);
    }
  }

  Problem& problem_;
  const SolveOptions& options_;
  Monitor& monitor_;
  PrimalSearch search_;
  std::optional<Iteration> iteration_;
  std::optional<StopReason> stop_;
  double lp_upper_bound_ = infinity;
  double first_sweep_work_ = 0;
  double message_work_ = 0;
  double bound_at_milestone_ = -infinity;
  double work_at_milestone_ = 0;
};

}  // namespace

GraphSolution find_labeling(Problem& problem, Monitor& monitor) {
  return LabelingRun(problem, monitor).solve();
}

}  // namespace normprod::graph
