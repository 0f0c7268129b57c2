#include "graph/labeling_search.h"

#include <algorithm>
#include <cmath>

namespace normprod::graph {

LabelingSearch::LabelingSearch(const RegionGraph& graph, const ExactEnergy& energy, bool polish,
                               Monitor& monitor)
    : graph_(graph),
      energy_(energy),
      monitor_(monitor),
      polishes_(polish),
      best_(graph.variable_count()) {}

void LabelingSearch::follow(const MessagePassing& messages) {
  messages_ = &messages;
  decoder_.reset();
}

Decoder& LabelingSearch::decoder() { return decoder_ ? *decoder_ : decoder_.emplace(*messages_); }

LabelingSearch::Polish& LabelingSearch::polish() {
  return polish_ ? *polish_ : polish_.emplace(graph_.regions());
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
  if (!polishes_ || !found_) return;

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

void LabelingSearch::find_any(double epsilon) {
  constexpr double most_work = 1e8;
  while (!found_ && work() < most_work && !monitor_.overdue()) decode();
  if (found_) return;
  Labeling labeling(best_.size());
  for_each_region(graph_, [&](int region, Scratch& scratch) {
    if (region >= graph_.variable_count()) return;
    const int size = graph_.regions().size(region);
    double* belief = scratch.take(size);
    messages_->belief_energies(region, epsilon, belief);
    labeling[region] = static_cast<int>(std::min_element(belief, belief + size) - belief);
  });
  if (!offer(labeling)) best_ = std::move(labeling);
}

std::optional<Labeling> LabelingSearch::read_off() {
  const StopCheck stop = [this] { return found_ ? monitor_.stop_requested() : monitor_.overdue(); };
  if (monitor_.overdue()) return std::nullopt;
  const std::size_t work_before = decoder().work();
  std::optional<int> root;
  if (decoding_work_ > 0) root = random_.below(graph_.variable_count());
  std::optional<Labeling> labeling =
      decoder().decode(root, static_cast<std::size_t>(dead_ends_), stop);
  decoding_work_ += static_cast<double>(decoder().work() - work_before);
  // Restarts that grow will in the end find a labeling, or prove that there is none.
  if (!labeling && !found_) dead_ends_ *= 1.1;
  if (labeling && polishes_ && !monitor_.overdue()) {
    polish().singles.descend(*labeling, monitor_.stop_check());
  }
  return labeling;
}

/// Either solves patches of the best labeling, or makes a rival to merge with it.
void LabelingSearch::explore() {
  if (!found_ || !polishes_) return decode();
  const bool refines = !settled_ && patch_work_ <= 4 * (annealing_work_ + decoding_work_);
  // Annealing cannot cross hard constraints, but decoding can.
  const bool decodes = decoder().has_constraints() && random_.below(2) == 0;
  std::optional<Labeling> candidate = refines ? best_ : decodes ? read_off() : annealed();
  if (!candidate) return;
  patch_work_ += static_cast<double>(polish().patches.improve(*candidate, monitor_.stop_check()));
  if (!offer(*candidate) && refines) settled_ = true;
}

/// Each run is a little longer than the last.
Labeling LabelingSearch::annealed() {
  LocalSearch& singles = polish().singles;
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
  const bool merges = found_ && polishes_;
  Labeling next = merges ? best_ : candidate;
  if (merges && !polish().singles.merge(next, candidate)) return false;
  if (!monitor_.offer_energy(energy_(next))) return false;
  best_ = std::move(next);
  found_ = true;
  settled_ = false;
  return true;
}

}  // namespace normprod::graph
