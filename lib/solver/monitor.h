#pragma once

#include <normprod/core/progress.h>
#include <normprod/solver/options.h>
#include <normprod/solver/summary.h>

#include <chrono>
#include <optional>

namespace normprod {

/// A search for a labeling stops on the gap; one for beliefs, on the residual or on their own gap.
enum class Goal { labeling, beliefs };

/// The stopping rule of both solvers. It keeps the best figures, the clock and the trace.
class Monitor {
 public:
  /// Starts the clock. `options` must outlive the monitor. Where an energy's terms can cancel, and
  /// the bounds leave no room for that, `cancelling` is the most that the negative ones can weigh.
  Monitor(const SolveOptions& options, Goal goal, double cancelling = 0);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  /// True if this is the least energy so far, so that the caller should keep its labeling.
  bool offer_energy(double energy);
  void offer_bound(double lower_bound);

  /// What the beliefs at the ε asked for prove of the least free energy, and their θ·b.
  void offer_free_energy(double lower, double upper, double expected_energy);
  /// The entropy is convex, and ε times its greatest value is this.
  void set_epsilon_bound(double bound) { summary_.epsilon_bound = bound; }
  /// The gap must hold above this energy too, so that a constant in the costs does not close it.
  void set_origin(double energy) { origin_ = energy; }

  /// True if a full trace wants figures from the coming iteration. It does so ever more rarely.
  bool trace_wants_figures() const;
  /// Figures for the trace, which change no decision and no result.
  void add_to_trace(double energy, double lower_bound);

  /// Counts an iteration that ran at temperature `epsilon`, and says whether to stop after it.
  std::optional<StopReason> end_iteration(double epsilon, std::optional<double> residual = {});

  /// For a long step within an iteration: true once the time is out or the callback has said stop.
  /// `end_iteration` then gives the reason.
  bool stop_requested();
  /// The same question, for steps that know no monitor. Only the solving thread may ask it.
  const Progress& progress() const { return progress_; }
  /// True once a stop has been due for a moment. What finishing is left should then be skipped.
  bool overdue();
  /// How much of the iteration or time limit is used up, whichever is more; 0 with neither.
  double share_of_limit() const;

  /// `relative_gap`, in units of energy.
  double in_energy(double relative_gap) const;
  bool gap_reached() const;
  bool out_of_time() const;
  double seconds() const;
  const SolveOptions& options() const { return options_; }
  /// The best figures so far.
  const Summary& summary() const { return summary_; }

  /// Stops the clock. Figures offered since the last iteration count. Throws std::logic_error if
  /// the bound lies above the energy by more than rounding explains.
  Summary finish(StopReason reason);

 private:
  void settle(double& lower, double upper, double terms) const;
  void report(double now);
  void keep_in_trace(const TracePoint& point);

  const SolveOptions& options_;
  Goal goal_;
  double cancelling_;
  double origin_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Summary summary_;
  TracePoint latest_;
  Summary traced_;
  int trace_step_ = 1;
  bool interrupted_ = false;
  /// When the callback last said to go on.
  double last_consent_ = 0;
  Progress progress_{[this](double /*share*/) { return !stop_requested(); }};
};

/// Notices when a figure that should rise has stopped rising.
class Plateau {
 public:
  /// Looks at the gain once in every `window` values.
  explicit Plateau(int window) : window_(window) {}

  /// True if a window has just ended in which the best value rose by no more than `least_gain`.
  bool reached(double value, double least_gain);

 private:
  int window_;
  int seen_ = 0;
  double best_ = -std::numeric_limits<double>::infinity();
  double best_before_window_ = best_;
};

}  // namespace normprod
