#include "graph/iteration.h"

#include "graph/decoder.h"
#include "graph/statistics.h"

#include <utility>

namespace normprod::graph {
namespace {

/// A true ascent gains from overshooting. The short form of a convex entropy can oscillate unless
/// it is damped. Other numbers start undamped, which is exact on a tree in the fewest sweeps.
double first_step(const Method& method) {
  if (is_convex(method.numbers)) return 1.6;
  return method.convex ? 0.7 : 1;
}

}  // namespace

Iteration::Iteration(const RegionGraph& graph, const Method& method, std::optional<double> damping,
                     Monitor& monitor, std::vector<double> messages)
    : monitor_(monitor),
      messages_(graph, method.numbers, std::move(messages)),
      dual_(messages_, method.dual_numbers),
      ascends_(is_convex(method.numbers)),
      plain_(damping.has_value()),
      sweep_{.step = damping ? 1 - *damping : first_step(method)} {
  measure_energies();
  offer_bound();
}

void Iteration::measure_energies() {
  const RegionGraph& graph = messages_.graph();
  std::vector<double> spreads;
  const auto with_margin = [](double energy) { return energy + 1e-6 * (1 + std::abs(energy)); };
  ceiling_ = with_margin(graph.constant());
  for (int region = 0; region < graph.region_count(); ++region) {
    const std::span<const double> energies = graph.regions().energies(region);
    const double spread = finite_spread(energies);
    if (spread > 0) spreads.push_back(spread);
    ceiling_ += with_margin(std::ranges::min(energies)) + with_margin(spread);
  }
  typical_energy_ = median(spreads).value_or(1);
  if (const double entropy = epsilon_bound(graph, messages_.numbers(), 1); entropy > 0) {
    warm_epsilon_ = 0.2 * typical_energy_ * static_cast<double>(spreads.size()) / entropy;
  }
}

std::optional<StopReason> Iteration::run(int count, double epsilon) {
  constexpr int shortest_run_with_momentum = 10;
  if (std::exchange(sweep_.epsilon, epsilon) != epsilon) momentum_.reset();
  if (!plain_ && count >= shortest_run_with_momentum) momentum_.extrapolate(messages_);
  for (int done = 1;; ++done) {
    last_change_ = messages_.sweep(sweep_, monitor_.stop_check());
    // Overshooting works best in one direction, and everything else back and forth.
    sweep_.backward = !ascends_ && !sweep_.backward;
    if (done == count) return std::nullopt;
    if (const std::optional<StopReason> reason = monitor_.end_iteration(epsilon)) return reason;
  }
}

double Iteration::offer_bound() {
  messages_.refresh();
  const double bound = dual_.at(0);
  if (bound >= ceiling_) throw_infeasible();
  monitor_.offer_bound(bound);
  return bound;
}

bool Iteration::damp() {
  constexpr double shortest_step = 0.1;
  if (plain_ || ascends_ || sweep_.step / 2 < shortest_step) return false;
  sweep_.step /= 2;
  momentum_.reset();
  return true;
}

}  // namespace normprod::graph
