#pragma once

// The searches' tuned numbers, with the values that suit the grid solver. None of them bears on a
// bound's validity.

namespace normprod::search {

struct AnnealingTuning {
  /// The first round cools from where weak edges begin to melt: a typical weight over this.
  double weight_over_warmest = 10;
  /// It falls by this factor in so many iterations.
  double range = 30;
  double steps = 100;
  /// Each round goes this much colder than the last, in twice as many.
  double range_growth = 3;
};

struct LabelingTuning {
  /// The ascent has stalled once so many iterations close less than this share of the gap.
  int plateau_window = 10;
  double plateau_gain = 0.02;
  /// The search ends after a round of annealing that leaves more than this share of the gap.
  double stalled = 0.99;
  /// The latest first decoding: under `trw`, and under the entropies that have no bound to go by.
  int first_decoding = 32;
  int first_blind_decoding = 4;
  /// The gap that is left is about this × the bound's last rise × the iterations so far.
  double gap_per_rise = 0.75;
  /// An ascent that averages its marginals must hear of a decoding so many iterations ahead.
  int decoding_notice = 1;
  /// Between decodings lie at least and at most these shares of the iterations so far, and at most
  /// so many.
  double least_interval = 0.125;
  double decoding_interval = 0.5;
  int longest_interval = 50;
  /// Otherwise the first round of a decoding takes the labels as they are.
  bool always_polishes = true;
  int most_polishings = 6;
  /// A second polishing may gain this many times the gap asked for.
  double polishing_hope = 2.5;
  /// From this iteration on, any gain in energy is worth polishing for.
  int long_run = 64;
  /// Rounding is harmful if it may cost this share of the gap asked for. The precision is then
  /// raised once the bound has less than the second share of the missing way left to rise.
  double harmful_rounding = 0.5;
  double hopeless_rise = 0.5;
};

struct MoveTuning {
  /// Before this iteration, more iterations gain more than minimum cuts do.
  int first_iteration = 8;
  /// The doubtful nodes that get a move, for each label update so far.
  double nodes_per_update = 8e-4;
  /// Moves wait until the bound has this share of the gap asked for left to rise, and until the
  /// iterations have grown by this factor since the last.
  double ready_rise = 0.4;
  double interval = 1.6;
  /// Two labels are cut outright, from the first of these iterations on, if the ascent looks like
  /// taking more than the second, with those already made counted at half.
  int first_binary_cut = 4;
  double longest_binary_ascent = 22;
  /// α-expansion costs a few hundred iterations. A gap this wide gets it from this iteration on,
  /// whenever the iterations have grown by this factor.
  double wide_gap = 0.01;
  int first_expansion = 200;
  double expansion_interval = 8;
};

struct BeliefTuning {
  int first_reading = 8;
  /// An average costs an array, and pays only once the first steps have settled.
  int first_averaged = 8;
  int longest_interval = 200;
  /// A reading is idle unless the residual falls below this share of its least, or the bound closes
  /// this share of its distance from θ·b. So many in a row are a stall.
  double residual_fall = 0.95;
  double bound_rise = 0.01;
  int idle_readings = 3;
};

struct Tuning {
  LabelingTuning labeling;
  MoveTuning moves;
};

}  // namespace normprod::search
