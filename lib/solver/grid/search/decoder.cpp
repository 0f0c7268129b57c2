#include "grid/search/decoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "grid/memory.h"

namespace normprod::grid {

Decoder::Decoder(AdaptiveEngine& engine, Monitor& monitor, GridSolution& best)
    : model_(engine.setup().model), engine_(engine), monitor_(monitor), best_(best) {}

Moves& Decoder::moves() {
  if (moves_) return *moves_;
  const std::size_t spare = spare_bytes(model_, monitor_.options(), engine_.setup().options);
  return moves_.emplace(engine_.setup(), spare / Moves::bytes_per_node, monitor_.progress());
}

void Decoder::settle_doubts() {
  if (finished()) return;
  GridLabeling labeling = latest_.empty() ? best_.labeling : latest_;
  const double updates = 1.0 * engine_.iterations() * count_of(model_.costs);
  moves().settle(labeling, engine_->closest_rivals(
                               static_cast<std::size_t>(updates * tuning.moves.pixels_per_update)));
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
  constexpr LabelingTuning tuned = tuning.labeling;
  const bool polishes = engine_.setup().options.polish;
  const double bound = monitor_.summary().lower_bound;
  const double wanted_gap = monitor_.in_energy(monitor_.options().relative_gap);
  double before = HUGE_VAL;
  for (int round = 1;; ++round) {
    if (polishes) engine_->polish();
    latest_ = engine_->labeling();
    const double energy = feasible_energy(model_, latest_);
    if (monitor_.offer_energy(energy)) {
      best_.labeling = std::exchange(latest_, {});
      engine_->deliver(best_);
    }
    const double goal = wanted_gap > 0 && engine_.iterations() < tuned.long_run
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
  for (bool gains = engine_.setup().options.polish; gains && !finished();) {
    GridLabeling labeling = best_.labeling;
    moves().expand(labeling);
    gains = offer(labeling);
  }
}

bool Decoder::offer(GridLabeling& labeling) {
  if (!monitor_.offer_energy(energy(model_, labeling))) return false;
  best_.labeling = std::move(labeling);
  return true;
}

double Decoder::total_penalty() const {
  Smoothness unit = model_.smoothness;
  unit.weight = 1;
  double total = 0;
  for_each_jump([&](int jump) { total += unit.cost(jump); });
  return total;
}

int Decoder::longest_jump() const {
  int longest = 0;
  for_each_jump([&](int jump) { longest = std::max(longest, std::abs(jump)); });
  return longest;
}

template <class Visit>
void Decoder::for_each_jump(const Visit& visit) const {
  const GridLabeling& labeling = latest_.empty() ? best_.labeling : latest_;
  const std::size_t width = model_.width;
  for (std::size_t first = 0; first < labeling.size(); first += width) {
    for (std::size_t p = first + 1; p < first + width; ++p) visit(labeling[p] - labeling[p - 1]);
  }
  for (std::size_t p = width; p < labeling.size(); ++p) visit(labeling[p] - labeling[p - width]);
}

}  // namespace normprod::grid
