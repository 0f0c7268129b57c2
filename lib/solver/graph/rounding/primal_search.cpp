#include "graph/rounding/primal_search.h"

#include "graph/tuning.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace normprod::graph {

PrimalSearch::PrimalSearch(const RegionGraph& graph, const ExactEnergy& energy, bool polish,
                           Monitor& monitor)
    : graph_(graph),
      energy_(energy),
      monitor_(monitor),
      polishes_(polish),
      most_states_(std::ranges::max(graph.regions().sizes())),
      best_(graph.variable_count()) {}

void PrimalSearch::follow(const MessagePassing& messages) {
  messages_ = &messages;
  decoder_.reset();
}

Decoder& PrimalSearch::decoder() { return decoder_ ? *decoder_ : decoder_.emplace(*messages_); }

PrimalSearch::Polish& PrimalSearch::polish() {
  return polish_ ? *polish_ : polish_.emplace(graph_.regions());
}

void PrimalSearch::take_turn(double message_work) {
  constexpr PrimalTuning tuned = tuning.primal;
  const auto cost_of = [this](void (PrimalSearch::*step)()) {
    const double before = work();
    (this->*step)();
    return work() - before;
  };
  decoding_credit_ += (found_ ? tuned.decoding : 1) * message_work;
  if (decoding_credit_ >= 0) decoding_credit_ = -cost_of(&PrimalSearch::decode);
  if (!polishes_ || !found_) return;

  exploring_credit_ += exploring_share_ * message_work;
  while (exploring_credit_ > 0 && !monitor_.gap_reached() && !monitor_.stop_requested()) {
    const double energy_before = monitor_.summary().energy;
    exploring_credit_ -= cost_of(&PrimalSearch::explore);
    const bool paid = monitor_.summary().energy < energy_before;
    const double least_share = monitor_.summary().relative_gap() > tuned.wide_gap
                                   ? tuned.exploring_at_wide_gap
                                   : tuned.least_exploring;
    exploring_share_ = std::clamp(exploring_share_ * (paid ? tuned.reward : tuned.penalty),
                                  least_share, tuned.most_exploring);
  }
}

void PrimalSearch::decode() {
  if (const std::optional<Labeling> labeling = read_off()) offer(*labeling);
}

void PrimalSearch::find_any(double epsilon) {
  constexpr double most_work = 1e8;
  while (!found_ && work() < most_work && !monitor_.overdue()) decode();
  if (found_) return;
  Labeling labeling(best_.size());
  for_each_region(graph_, [&](int region, Scratch& scratch) {
    if (region >= graph_.variable_count()) return;
    const int size = graph_.regions().size(region);
    double* belief = scratch.take<double>(size);
    messages_->belief_energies(region, epsilon, belief);
    labeling[region] = static_cast<int>(std::min_element(belief, belief + size) - belief);
  });
  if (!offer(labeling)) best_ = std::move(labeling);
}

std::optional<Labeling> PrimalSearch::read_off() {
  const Progress progress([this](double /*share*/) {
    return found_ ? !monitor_.stop_requested() : !monitor_.overdue();
  });
  if (monitor_.overdue()) return std::nullopt;
  const std::size_t work_before = decoder().work();
  std::optional<int> root;
  if (decoding_work_ > 0) root = random_.below(graph_.variable_count());
  std::optional<Labeling> labeling =
      decoder().decode(root, static_cast<std::size_t>(dead_ends_), progress);
  decoding_work_ += static_cast<double>(decoder().work() - work_before);
  // Restarts that grow will in the end find a labeling, or prove that there is none.
  if (!labeling && !found_) dead_ends_ *= tuning.primal.restart_growth;
  if (labeling && polishes_ && !monitor_.overdue()) {
    polish().singles.descend(*labeling, monitor_.progress());
  }
  return labeling;
}

/// No one kind of move suits every model, so each gets its share of the work.
void PrimalSearch::explore() {
  if (!found_ || !polishes_) return decode();
  if (!settled_ && patch_work_ <= 4 * (annealing_work_ + decoding_work_)) {
    settled_ = !offer_patched(best_);
  } else if (most_states_ > 2 && quenching_work_ <= annealing_work_ / 2) {
    quench();
  } else if (!decoder().has_constraints() || random_.below(2) == 0) {
    offer_patched(annealed());
  } else if (std::optional<Labeling> decoded = read_off()) {
    // Annealing cannot cross hard constraints, but decoding can.
    offer_patched(std::move(*decoded));
  }
}

bool PrimalSearch::offer_patched(Labeling candidate) {
  patch_work_ += static_cast<double>(polish().patches.improve(candidate, monitor_.progress()));
  return offer(candidate);
}

/// Descends from random labelings that use only a few states. Where the variables share their
/// labels, the deepest valley is often such a narrow one, which annealing passes by.
void PrimalSearch::quench() {
  constexpr int tries = 8;
  LocalSearch& singles = polish().singles;
  Labeling labeling(best_.size());
  for (int done = 0; done < tries && !monitor_.stop_requested(); ++done) {
    std::vector<int> palette(std::array{1, 2, 3, 8}[done % 4]);
    for (int& state : palette) state = random_.below(most_states_);
    for (int variable = 0; variable < graph_.variable_count(); ++variable) {
      labeling[variable] = palette[random_.below(static_cast<int>(palette.size()))] %
                           graph_.regions().size(variable);
    }
    const int sweeps = singles.descend(labeling, monitor_.progress());
    quenching_work_ += static_cast<double>((sweeps + 1) * singles.sweep_work());
    offer(labeling);
  }
}

/// Runs grow longer, but some stay short: a rugged model needs long ones, and one with a few deep
/// valleys needs many.
Labeling PrimalSearch::annealed() {
  LocalSearch& singles = polish().singles;
  const auto sweep_work = static_cast<double>(singles.sweep_work());
  const double longest_run = std::clamp(2e9 / sweep_work, 64.0, 4096.0);
  const bool is_long = random_.below(2) == 0;
  const int sweeps = static_cast<int>(std::max(annealing_sweeps_ / (is_long ? 1 : 8), 64.0));
  if (is_long)
    annealing_sweeps_ = std::min(tuning.primal.run_growth * annealing_sweeps_, longest_run);
  // Hot starts forget the best labeling, and cool ones refine it. Models differ in which helps.
  const double heat = std::sqrt(random_.fraction());
  Labeling labeling = best_;
  singles.anneal(labeling, heat, sweeps, monitor_.progress());
  annealing_work_ += sweeps * sweep_work;
  return labeling;
}

bool PrimalSearch::offer(const Labeling& candidate) {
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
