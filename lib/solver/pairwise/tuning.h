#pragma once

#include "search/tuning.h"

// The pairwise solver's tuned numbers. None of them bears on a bound's validity.

namespace normprod::pairwise {

struct ScheduleTuning {
  /// Nodes are numbered anew if their edges span this share of all of them, on average.
  double local_share = 0.05;
  /// Work is nodes and edges, times labels. With less than this there is one block.
  double least_shared_work = 2e5;
  /// Each seam slows the ascent, so a block should have this much work, and be so many edges thick.
  double block_work = 5e5;
  double block_spans = 30;
  int most_blocks = 128;
  /// Strands make a front of about so many nodes.
  double front = 32;
  /// A batch has about so many edges times labels, but room for so many edges.
  int batch_entries = 2048;
  int least_batch = 64;
};

/// Iteration k, counted from the last restart, has the momentum k / (k + `lag`), up to the most.
struct MomentumTuning {
  double lag = 0.7;
  double most = 0.9;
};

/// A decoding in sequence is cheap and needs no notice. It misses whole regions where momentum has
/// overshot, so each one gets minimum cuts.
constexpr search::Tuning search_tuning{
    .labeling = {.gap_per_rise = 0.45,
                 .decoding_notice = 0,
                 .decoding_interval = 0.2,
                 .always_polishes = false,
                 .most_polishings = 2,
                 .polishing_hope = 0.3},
    .moves = {.first_iteration = 3, .nodes_per_update = 1e-3, .ready_rise = 3, .interval = 1.1}};

}  // namespace normprod::pairwise
