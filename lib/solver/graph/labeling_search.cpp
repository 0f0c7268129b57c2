#include "graph/labeling_search.h"

#include <algorithm>
#include <cmath>

namespace normprod::graph {

LabelingSearch::LabelingSearch(const RegionGraph& graph, const ExactEnergy& energy, bool polish,
                               Monitor& monitor)
    : energy_(energy), monitor_(monitor), best_(graph.variable_count()) {
  if (polish) polish_.emplace(graph.regions());
}

void LabelingSearch::take_turn(double message_work) {
  constexpr double decoding_share = 0.05;
  const auto cost_of = [this](void (LabelingSearch::*step)()) {
    const double before = work();
    (this->*step)();
    return work() - before;
  };
  decoding_credit_ += (found_ ? decoding_share : 1) * message_work;
  if (decoding_credit_ >= 0) decoding_credit_ = -cost_of(&LabelingSearch::decode);
  if (!polish_ || !found_) return;

  exploring_credit_ += exploring_share_ * message_work;
  while (exploring_credit_ > 0 && !monitor_.gap_reached() && !monitor_.stop_requested()) {
    const double energy_before = monitor_.summary().energy;
    exploring_credit_ -= cost_of(&LabelingSearch::explore);
    const bool paid = monitor_.summary().energy < energy_before;
    exploring_share_ = std::clamp(exploring_share_ * (paid ? 2 : 0.8), 0.5, 4.0);
  }
}

void LabelingSearch::decode() {
  if (const std::optional<Labeling> labeling = read_off()) offer(*labeling);
}

std::optional<Labeling> LabelingSearch::read_off() {
  if (!decoder_) return std::nullopt;
  const std::size_t work_before = decoder_->work();
  const int root = random_.below(static_cast<int>(best_.size()));
  std::optional<Labeling> labeling =
      decoder_->decode(root, static_cast<std::size_t>(dead_ends_), monitor_.stop_check());
  decoding_work_ += static_cast<double>(decoder_->work() - work_before);
  // Restarts that grow will in the end find a labeling, or prove that there is none.
  if (!labeling && !found_) dead_ends_ *= 1.1;
  if (labeling && polish_) polish_->singles.descend(*labeling, monitor_.stop_check());
  return labeling;
}

/// Either solves patches of the best labeling, or makes a rival to merge with it.
void LabelingSearch::explore() {
  if (!found_ || !polish_ || !decoder_) return decode();
  const bool refines = !settled_ && patch_work_ <= 4 * (annealing_work_ + decoding_work_);
  // Annealing cannot cross hard constraints, but decoding can.
  const bool decodes = decoder_->has_constraints() && random_.below(2) == 0;
  std::optional<Labeling> candidate = refines   ? best_
                                      : decodes ? read_off()
                                                : annealed(polish_->singles);
  if (!candidate) return;
  patch_work_ += static_cast<double>(polish_->patches.improve(*candidate, monitor_.stop_check()));
  if (!offer(*candidate) && refines) settled_ = true;
}

/// Each run is a little longer than the last.
Labeling LabelingSearch::annealed(LocalSearch& singles) {
  const auto sweep_work = static_cast<double>(singles.sweep_work());
  const double longest_run = std::clamp(2e9 / sweep_work, 64.0, 4096.0);
  const int sweeps = static_cast<int>(annealing_sweeps_);
  annealing_sweeps_ = std::min(1.2 * annealing_sweeps_, longest_run);
  // Hot starts forget the best labeling, and cool ones refine it. Models differ in which helps.
  const double heat = 0.6 * std::exp2(-2 * random_.fraction());
  Labeling labeling = best_;
  singles.anneal(labeling, heat, sweeps, monitor_.stop_check());
  annealing_work_ += sweeps * sweep_work;
  return labeling;
}

bool LabelingSearch::offer(const Labeling& candidate) {
  const bool merges = found_ && polish_;
  Labeling next = merges ? best_ : candidate;
  if (merges && !polish_->singles.merge(next, candidate)) return false;
  if (!monitor_.offer_energy(energy_(next))) return false;
  best_ = std::move(next);
  found_ = true;
  settled_ = false;
  return true;
}

}  // namespace normprod::graph
