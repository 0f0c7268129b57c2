#pragma once

// The graph solver's tuned numbers, chosen on Ising grids and the UAI competition's models. None of
// them bears on a bound's validity. Work is counted in table entries.

namespace normprod::graph {

struct StepTuning {
  /// A true ascent without conditional terms gains from overshooting.
  double overshoot = 1.6;
  /// The short form of a convex entropy oscillates with longer steps.
  double short_form = 0.7;
  /// Damping halves the step down to this.
  double shortest = 0.1;
};

struct AnnealingTuning {
  /// The first ε makes the entropy worth this share of the tables' typical energies.
  double warmth = 0.2;
  double cooling = 0.5;
  /// A temperature is left once the dual rises by less than this share of what smoothing costs.
  double settled = 0.02;
  /// Temperatures are skipped while smoothing costs less than this share of the LP's tolerance.
  double skipped = 0.1;
  /// A paced run spends at most this share of its limit on each temperature but the last.
  double stage_share = 0.08;
  /// Past this share of its limit, a paced search for beliefs goes straight to its ε.
  double hurry_share = 0.5;
};

struct ProgressTuning {
  /// A change below this share of the gap that was asked for is not worth working for.
  double negligible = 0.1;
  /// Where a gap will remain, the LP is solved to this share of it.
  double lp_tolerance = 1e-6;
  /// A residual that falls by less, in its logarithm, over a window of checks is stuck.
  double least_fall = 0.1;
};

struct TighteningTuning {
  /// Between batches, cooling ends where smoothing costs this share of the gap.
  double smoothing = 0.2;
  /// A batch that closes less than this share of the gap calls for more effort.
  double poor_gain = 0.01;
  /// The ascent ends once it has doubled its work without closing this share of the gap.
  double milestone = 0.05;
  /// A region must promise this share of the gap, or less in proportion past `large_model`.
  double least_promise = 1e-4;
  double large_model = 1000;
  /// A batch adds as many table entries as there are, within these limits.
  double least_batch = 5e4;
  double most_batch = 2e6;
};

struct PrimalTuning {
  /// Shares of the messages' work that go to decoding, and to local search.
  double decoding = 0.05;
  double least_exploring = 0.5;
  double most_exploring = 6;
  /// Above `wide_gap` the messages say little about the best labeling, so local search gets more.
  double wide_gap = 0.1;
  double exploring_at_wide_gap = 4;
  /// Factors on that share after a round that paid, and after one that did not.
  double reward = 2;
  double penalty = 0.8;
  /// Each restart of the decoder may meet this many times more dead ends, and fades old blame.
  double restart_growth = 1.1;
  float blame_decay = 0.9F;
  /// Each long run of simulated annealing is this many times longer than the last.
  double run_growth = 1.4;
  /// Its last and its coolest first temperature, as shares of the cheapest move's cost.
  double frozen = 0.06;
  double coolest_start = 0.15;
  /// Its hottest first temperature, as a share of an ordinary move's.
  double hottest_start = 0.8;
};

struct Tuning {
  StepTuning step;
  AnnealingTuning annealing;
  ProgressTuning progress;
  TighteningTuning tightening;
  PrimalTuning primal;
};

inline constexpr Tuning tuning;

}  // namespace normprod::graph
