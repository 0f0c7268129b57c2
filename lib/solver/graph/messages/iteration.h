#pragma once

#include "graph/messages/beliefs.h"
#include "graph/messages/dual.h"
#include "graph/messages/momentum.h"
#include "monitor.h"

#include <optional>
#include <vector>

namespace normprod::graph {

/// An entropy, in the forms that a run needs.
struct Method {
  /// What the messages run on.
  CountingNumbers numbers;
  /// What the dual is taken with: `numbers`, or convex ones of which they are the short form.
  CountingNumbers dual_numbers;
  /// The entropy is convex, if perhaps only in the form of `dual_numbers`.
  bool convex = false;
  /// The entropy is never below the true one, so the dual bounds ln Z.
  bool bounds_log_z = false;
};

/// Messages under way: counts their sweeps with the monitor, and chooses their step.
class Iteration {
 public:
  /// `graph`, `method` and `monitor` must outlive this. Throws InfeasibleModel.
  Iteration(const RegionGraph& graph, const Method& method, std::optional<double> damping,
            Monitor& monitor, std::vector<double> messages = {});

  /// Sweeps `count` times, unless the monitor stops it. The last of these iterations is left open:
  /// the caller takes its measurements, and then ends it.
  std::optional<StopReason> run(int count, double epsilon);

  /// The dual, rounded down.
  double dual_at(double epsilon);
  /// Offers the monitor the lower bound that the messages now give, and returns it. Throws
  /// InfeasibleModel if it is above every finite energy.
  double offer_bound();

  /// Takes shorter steps from now on. False if that cannot help, or they are short already.
  bool damp();

  /// The largest correction that the last sweep called for.
  double last_change() const { return last_change_; }
  /// A temperature at which convex messages settle in a few sweeps.
  double warm_epsilon() const { return warm_epsilon_; }
  /// A table's scale is the median of its entries above the least, so that a few huge costs do not
  /// count. These are the median and the least of the scales, or 1 if every table is flat.
  double typical_energy() const { return typical_energy_; }
  double finest_energy() const { return finest_energy_; }

  const MessagePassing& messages() const { return messages_; }

 private:
  void measure_energies();

  Monitor& monitor_;
  MessagePassing messages_;
  Dual dual_;
  Momentum momentum_;
  /// Each update raises the dual.
  bool ascends_;
  bool convex_;
  bool step_is_fixed_;
  bool has_momentum_;
  Sweep sweep_;
  /// No sweep has run since the terms were recomputed.
  bool fresh_ = true;
  double last_change_ = 0;
  double typical_energy_ = 1;
  double finest_energy_ = 1;
  double warm_epsilon_ = 0;
  /// Above every finite energy of a labeling.
  double ceiling_ = 0;
};

}  // namespace normprod::graph
