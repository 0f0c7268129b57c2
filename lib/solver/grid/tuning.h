#pragma once

#include <normprod/solver/grid_solver.h>

// The grid solver's tuned numbers. None of them bears on a bound's validity.

namespace normprod::grid {

/// How the fields of `Step` change as a run goes on. What is left to settle spans ever longer
/// distances, and wants ever more momentum.
struct StepPolicy {
  double gain = 0;
  /// 1 − momentum.
  double friction = 1;
  double first_momentum = 0;
  double outward_share = 0;
  /// Over `ramp` iterations, the gain and the friction fall by these factors.
  double gain_decay = 1;
  double friction_decay = 1;
  double ramp = 100;
  /// The first gain is greater by this share, which then falls by this factor in each iteration.
  double boost = 0;
  double boost_decay = 0.6;
  /// Start again from a warmer state when the ascent stalls.
  bool anneals = false;
};

constexpr StepPolicy step_policy(Update update) {
  if (update == Update::plain) return {.gain = 0.5};
  const bool returns = update == Update::round_trip;
  return {.gain = returns ? 0.13 : 0.1,
          .friction = returns ? 0.28 : 0.25,
          .first_momentum = 0.4,
          .outward_share = returns ? 0.4 : 0,
          .gain_decay = 0.45,
          .friction_decay = 0.4,
          .boost = returns ? 2.0 : 0,
          .anneals = true};
}

struct WindowTuning {
  /// With fewer labels, the whole model is as fast.
  int least_labels = 64;
  /// The first round's windows and gap. Each later gap is this many times smaller.
  int first_labels = 7;
  double first_gap = 5e-4;
  double gap_ratio = 15;
  /// The search ends after a round that leaves this share of a gap that is already this small.
  double stalled = 0.7;
  double small_gap = 1e-4;
};

struct FoldTuning {
  /// A grid no thicker than this is stacked to about so many rows.
  int thickest = 16;
  int rows = 128;
  /// Its cuts are kept this rare, whatever the gap asked for.
  double most_loss = 1e-3;
};

struct Tuning {
  WindowTuning windows;
  FoldTuning fold;
};

inline constexpr Tuning tuning;

}  // namespace normprod::grid
