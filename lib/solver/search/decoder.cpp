#include "search/decoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace normprod::search {

Decoder::Decoder(Ascent& ascent, Monitor& monitor, GridSolution& best)
    : traits_(ascent.traits()), ascent_(ascent), monitor_(monitor), best_(best) {}

Moves& Decoder::moves() {
  if (!moves_) moves_ = ascent_.moves(monitor_);
  return *moves_;
}

void Decoder::settle_doubts() {
  if (finished()) return;
  GridLabeling labeling = latest();
  const double updates = 1.0 * ascent_.iterations() * traits_.nodes * traits_.labels;
  moves().settle(labeling, ascent_.closest_rivals(static_cast<std::size_t>(
                               updates * traits_.tuning.moves.nodes_per_update)));
  if (!latest_.empty()) {
    GridLabeling fused = best_.labeling;
    moves().fuse(fused, labeling);
    offer(fused);
  }
  offer(labeling);
}

/// Once, and again for as long as that might close the gap or, in a long run, give the best
/// labeling.
void Decoder::decode(bool hurried) {
  const LabelingTuning& tuned = traits_.tuning.labeling;
  const bool polishes = traits_.polish;
  const double bound = monitor_.summary().lower_bound;
  const double wanted_gap = monitor_.in_energy(monitor_.options().relative_gap);
  double before = HUGE_VAL;
  for (int round = 1;; ++round) {
    if (polishes && (round > 1 || hurried || tuned.always_polishes)) ascent_.polish();
    latest_ = ascent_.labeling();
    const double energy = ascent_.energy(latest_);
    if (is_best(energy)) {
      best_.labeling = std::exchange(latest_, {});
      ascent_.deliver(best_);
    }
    const double goal = wanted_gap > 0 && ascent_.iterations() < tuned.long_run
                            ? bound + wanted_gap
                            : monitor_.summary().energy;
    const double hope = round == 1 ? tuned.polishing_hope * (goal - bound) : before - energy;
    const bool promising = hope > 0 && energy - hope < goal;
    if (!polishes || !promising || round == tuned.most_polishings || hurried || finished()) return;
    before = energy;
  }
}

void Decoder::cut_binary() {
  GridLabeling labeling;
  const std::optional<double> bound = moves().cut_binary(labeling);
  if (!bound) return;
  monitor_.offer_bound(*bound);
  offer(labeling);
}

void Decoder::expand() {
  for (bool gains = traits_.polish; gains && !finished();) {
    GridLabeling labeling = best_.labeling;
    moves().expand(labeling);
    gains = offer(labeling);
  }
}

bool Decoder::offer(GridLabeling& labeling) {
  const double energy = ascent_.energy(labeling);
  if (!is_best(energy)) return false;
  best_.labeling = std::move(labeling);
  return std::isfinite(energy);
}

/// Until a labeling is feasible, the latest stands in.
bool Decoder::is_best(double energy) {
  return monitor_.offer_energy(energy) || std::isinf(monitor_.summary().energy);
}

}  // namespace normprod::search
