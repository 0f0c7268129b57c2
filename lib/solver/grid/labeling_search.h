#pragma once

#include <limits>
#include <optional>

#include "grid/widening_engine.h"
#include "monitor.h"

namespace normprod::grid {

/// ε = 0: raises the bound and lowers the energy until they meet, or the monitor says to stop.
class LabelingSearch {
 public:
  /// `best` receives each labeling that is the best that the monitor has seen. The references must
  /// outlive the search.
  LabelingSearch(const GridMrf& model, const GridOptions& grid_options, Entropy entropy,
                 Monitor& monitor, GridSolution& best, const Split& start = {});

  StopReason run();

  Split split() const { return engine_->split(); }

 private:
  double bound() const { return monitor_.summary().lower_bound; }
  double gap() const { return monitor_.summary().energy - bound(); }
  double wanted_gap() const;

  void climb();
  void anneal(int round);
  bool widen_if_limiting();
  void iterate(double epsilon, bool must_read = false);
  void pass(Step step);
  void read_labeling();

  const GridMrf& model_;
  Monitor& monitor_;
  GridSolution& best_;
  WideningEngine engine_;
  std::optional<StopReason> stop_;
  int iterations_ = 0;
  /// The last bound, which momentum may have left below the best, and how much it changed.
  double latest_bound_ = -std::numeric_limits<double>::infinity();
  double rise_ = std::numeric_limits<double>::infinity();
  /// A labeling costs several iterations, so it is read only when it might close the gap.
  int next_reading_;
  int last_reading_ = 0;
};

}  // namespace normprod::grid
