#include "graph/messages/iteration.h"

#include "graph/rounding/decoder.h"
#include "graph/statistics.h"
#include "graph/tuning.h"

#include <utility>

namespace normprod::graph {
namespace {

/// A true ascent gains from overshooting, unless it has conditional parts. The short form of a
/// convex entropy can oscillate unless it is damped. Other numbers start undamped, which is exact
/// on a tree in the fewest sweeps.
double first_step(const Method& method, bool on_tree) {
  if (is_convex(method.numbers)) return method.numbers.links.empty() ? tuning.step.overshoot : 1;
  return method.convex && !on_tree ? tuning.step.short_form : 1;
}

}  // namespace

Iteration::Iteration(const RegionGraph& graph, const Method& method, std::optional<double> damping,
                     Monitor& monitor, std::vector<double> messages)
    : monitor_(monitor),
      messages_(graph, method.numbers, std::move(messages)),
      dual_(messages_, method.dual_numbers),
      ascends_(is_convex(method.numbers)),
      convex_(method.convex),
      step_is_fixed_(damping.has_value()),
      has_momentum_(!damping),
      sweep_{.step = damping ? 1 - *damping : first_step(method, messages_.follows_tree()),
             .backward = messages_.follows_tree()} {
  measure_energies();
  offer_bound();
}

void Iteration::measure_energies() {
  const RegionGraph& graph = messages_.graph();
  const auto with_margin = [](double energy) { return energy + 1e-6 * (1 + std::abs(energy)); };
  ceiling_ = with_margin(graph.constant());
  std::vector<double> scales;
  std::vector<double> excesses;
  for (int region = 0; region < graph.region_count(); ++region) {
    const std::span<const double> energies = graph.regions().energies(region);
    const double least = std::ranges::min(energies);
    ceiling_ += with_margin(least) + with_margin(finite_spread(energies));
    excesses.clear();
    for (const double energy : energies) {
      if (energy > least && energy < infinity) excesses.push_back(energy - least);
    }
    if (const std::optional<double> scale = median(excesses)) scales.push_back(*scale);
  }
  if (scales.empty()) return;
  typical_energy_ = median(scales).value_or(1);
  finest_energy_ = std::ranges::min(scales);
  if (const double entropy = epsilon_bound(graph, messages_.numbers(), 1); entropy > 0) {
    warm_epsilon_ =
        tuning.annealing.warmth * typical_energy_ * static_cast<double>(scales.size()) / entropy;
  }
}

std::optional<StopReason> Iteration::run(int count, double epsilon) {
  constexpr int shortest_run_with_momentum = 10;
  if (std::exchange(sweep_.epsilon, epsilon) != epsilon) momentum_.reset();
  if (has_momentum_ && count >= shortest_run_with_momentum) momentum_.extrapolate(messages_);
  fresh_ = false;
  for (int done = 1;; ++done) {
    if (!monitor_.overdue()) last_change_ = messages_.sweep(sweep_, monitor_.progress());
    // Overshooting works best in one direction, and everything else back and forth.
    sweep_.backward = !ascends_ && !sweep_.backward;
    if (done == count) return std::nullopt;
    if (const std::optional<StopReason> reason = monitor_.end_iteration(epsilon)) return reason;
  }
}

double Iteration::dual_at(double epsilon) {
  if (!std::exchange(fresh_, true)) messages_.refresh();
  return dual_.at(epsilon);
}

double Iteration::offer_bound() {
  const double bound = dual_at(0);
  if (bound >= ceiling_) throw_infeasible();
  monitor_.offer_bound(bound);
  return bound;
}

bool Iteration::damp() {
  if (step_is_fixed_ || ascends_ || sweep_.step / 2 < tuning.step.shortest) return false;
  sweep_.step /= 2;
  momentum_.reset();
  has_momentum_ = convex_;  // Elsewhere it feeds the oscillation.
  return true;
}

}  // namespace normprod::graph
