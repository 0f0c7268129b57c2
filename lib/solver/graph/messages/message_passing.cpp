#include "graph/messages/message_passing.h"

#include "graph/statistics.h"
#include "graph/traversal.h"

#include <normprod/core/rounding.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace normprod::graph {
namespace {

/// The share of B that a region keeps even if c_r = 0. Without it, a huge energy leaves a term that
/// is all rounding error, and the bound with it.
constexpr double kept_share = 1e-12;

double limited(double value, double limit) { return std::max(-limit, std::min(value, limit)); }

/// Overshooting speeds up small corrections. Beyond the temperature it could lower the dual.
double relax(double change, double step, double temperature) {
  if (step <= 1) return step * change;
  return change + (step - 1) * limited(change, temperature);
}

Schedule schedule_visits(const RegionGraph& graph, const Links& links,
                         const std::optional<std::vector<int>>& order) {
  std::vector<std::size_t> work(graph.region_count());
  for (const RegionLink& link : graph.links()) {
    work[link.child] += graph.regions().table_size(link.parent);
  }
  if (order) return {*order, std::reduce(work.begin(), work.end())};
  const Groups<int> terms_used(graph.region_count(), [&](auto add) {
    for (int region = 0; region < graph.region_count(); ++region) {
      if (work[region] > 0) add(region, region);
      for (const int link : links.up(region)) add(region, graph.links()[link].parent);
    }
  });
  return {terms_used, graph.region_count(), work};
}

}  // namespace

MessagePassing::MessagePassing(const RegionGraph& graph, const CountingNumbers& numbers,
                               std::vector<double> messages)
    : graph_(graph),
      numbers_(numbers),
      links_(graph),
      terms_(graph.regions().all_energies().size()),
      state_(std::move(messages)),
      message_starts_(graph.link_count()),
      conditional_starts_(numbers_.links.size()) {
  // A true ascent gains little from a tree's order, and keeps its threads.
  const auto order = is_convex(numbers) ? std::nullopt : tree_order(graph);
  follows_tree_ = order.has_value();
  schedule_ = schedule_visits(graph, links_, order);

  const FactorGraph& regions = graph.regions();
  for (int link = 0; link < graph.link_count(); ++link) {
    message_starts_[link] = message_count_;
    message_count_ += regions.table_size(graph.links()[link].child);
  }
  std::size_t state_size = message_count_;
  for (int link = 0; link < std::ssize(numbers_.links); ++link) {
    conditional_starts_[link] = state_size;
    if (numbers_.links[link] != 0) state_size += regions.table_size(graph.links()[link].parent);
  }
  state_.resize(state_size);
  arms_ = {graph.region_count(), [&](auto add) {
             for (int link = 0; link < graph.link_count(); ++link) {
               const int parent = graph.links()[link].parent;
               const std::size_t start = term(parent).data() - terms_.data();
               add(graph.links()[link].child,
                   Arm{start, message_starts_[link], numbers_.regions[parent],
                       regions.table_size(parent), links_.layout(link)});
             }
           }};

  // Non-convex messages can grow until they overflow. On a tree they stay well below this cap.
  constexpr double headroom = 16;
  const auto spread = [&](int region, Scratch& /*scratch*/) {
    return finite_spread(regions.energies(region));
  };
  energy_cap_ = headroom * reduce_regions(graph, 0.0, spread, std::plus());
  for (int region = 0; region < graph.region_count(); ++region) {
    entropy_cap_ +=
        headroom * (1 + std::abs(numbers_.regions[region])) * regions.table_size(region);
  }
  refresh();
}

double MessagePassing::sweep(const Sweep& sweep, const Progress& progress) {
  for (Worker& worker : workers_) worker.largest_change = 0;
  const auto visit_block = [this, &sweep](std::span<const int> regions) {
    Worker& worker = workers_.local();
    for (std::size_t k = 0; k < regions.size(); ++k) {
      const int region = regions[sweep.backward ? regions.size() - 1 - k : k];
      if (graph_.regions().table_size(region) == 2) {
        visit<2>(region, sweep, worker);
      } else {
        visit<0>(region, sweep, worker);
      }
    }
  };
  schedule_.run(visit_block, progress, sweep.backward);
  double largest = 0;
  for (const Worker& worker : workers_) largest = std::max(largest, worker.largest_change);
  return largest;
}

template <int Size>
MessagePassing::Gathered MessagePassing::gather(int region, double epsilon, Worker& worker) const {
  const int size = Size > 0 ? Size : graph_.regions().table_size(region);
  const std::span<const Arm> arms = arms_[region];
  double total_number = numbers_.regions[region];
  std::size_t parent_entries = 0;
  worker.requests.resize(std::max(worker.requests.size(), arms.size()));
  for (std::size_t k = 0; k < arms.size(); ++k) {
    const Arm& arm = arms[k];
    worker.requests[k] = {links_.projection(arm.parent_size, size, arm.layout),
                          &terms_[arm.parent_term], epsilon * arm.parent_number};
    total_number += arm.parent_number;
    parent_entries += arm.parent_size;
  }

  const bool has_conditionals = !numbers_.links.empty();
  const std::size_t own_entries = (arms.size() + 2) * size;
  double* belief =
      worker.tables.take<double>(own_entries + (has_conditionals ? parent_entries : 0));
  double* without_own = belief + own_entries;
  for (std::size_t k = 0; has_conditionals && k < arms.size(); ++k) {
    const int link = links_.up(region)[k];
    if (conditional(link) == nullptr) continue;
    MarginalRequest& request = worker.requests[k];
    request.temperature += epsilon * numbers_.links[link];
    std::transform(request.energies, request.energies + arms[k].parent_size, conditional(link),
                   without_own, std::minus());
    request.energies = std::exchange(without_own, without_own + arms[k].parent_size);
  }

  softmin_marginals({worker.requests.data(), arms.size()}, belief + size, worker.kernel);
  std::copy_n(term(region).data(), size, belief);
  for (std::size_t k = 1; k <= arms.size(); ++k) {
    for (int state = 0; state < size; ++state) belief[state] += belief[k * size + state];
  }
  return {belief, total_number};
}

template <int Size>
void MessagePassing::visit(int region, const Sweep& sweep, Worker& worker) {
  const int size = Size > 0 ? Size : graph_.regions().table_size(region);
  const std::span<const Arm> arms = arms_[region];
  const Gathered gathered = gather<Size>(region, sweep.epsilon, worker);
  const double* belief = gathered.tables;
  const int best = static_cast<int>(std::min_element(belief, belief + size) - belief);
  const double per_number = (1 - kept_share) / gathered.total_number;
  const double cap = message_cap(sweep.epsilon);
  const double step = sweep.step;
  double* own_term = mutable_term(region);
  double* change = gathered.tables + (arms.size() + 1) * size;
  double largest_change = worker.largest_change;

  for (std::size_t k = 0; k < arms.size(); ++k) {
    const double* marginal = belief + (k + 1) * size;
    const double share = arms[k].parent_number * per_number;
    const double temperature = sweep.epsilon * arms[k].parent_number;
    double* message = &state_[arms[k].message];
    // A message is free up to a constant, which is chosen to make it 0 at the best state.
    const double offset = message[best];
    for (int state = 0; state < size; ++state) {
      if (belief[state] == infinity) {
        change[state] = own_term[state] = infinity;
        continue;
      }
      const double wanted =
          share * (belief[state] - belief[best]) - (marginal[state] - marginal[best]);
      const double next = limited(message[state] - offset + relax(wanted, step, temperature), cap);
      change[state] = next - std::exchange(message[state], next);
      own_term[state] -= change[state];
      if (std::abs(next) < cap) largest_change = std::max(largest_change, std::abs(wanted));
    }
    if (!numbers_.links.empty()) update_conditional(links_.up(region)[k], marginal, sweep);
    double* parent_term = &terms_[arms[k].parent_term];
    worker.requests[k].onto.for_each(
        [=](int entry, int state) { parent_term[entry] += change[state]; });
  }
  worker.largest_change = largest_change;
}

void MessagePassing::update_conditional(int link, const double* marginal, const Sweep& sweep) {
  if (numbers_.links[link] == 0) return;
  const int parent = graph_.links()[link].parent;
  const double share = numbers_.links[link] / (numbers_.regions[parent] + numbers_.links[link]);
  const double temperature = sweep.epsilon * numbers_.regions[parent];
  const double cap = message_cap(sweep.epsilon);
  double* parent_term = mutable_term(parent);
  double* own = &state_[conditional_starts_[link]];
  links_.projection(link).for_each([&](int entry, int state) {
    if (parent_term[entry] == infinity) return;
    const double wanted = -share * (parent_term[entry] - own[entry] - marginal[state]) - own[entry];
    const double next = limited(own[entry] + relax(wanted, sweep.step, temperature), cap);
    parent_term[entry] += next - std::exchange(own[entry], next);
  });
}

double MessagePassing::belief_energies(int region, double epsilon, double* belief) const {
  if (arms_[region].empty()) {
    std::ranges::copy(term(region), belief);
    return epsilon * numbers_.regions[region];
  }
  const Gathered gathered = gather<0>(region, epsilon, workers_.local());
  std::copy_n(gathered.tables, term(region).size(), belief);
  return epsilon * gathered.total_number;
}

void MessagePassing::move(std::span<const double> change) {
  std::ranges::transform(state_, change, state_.begin(), std::plus());
  refresh();
}

void MessagePassing::refresh() {
  for_each_region(graph_, [&](int region, Scratch& /*scratch*/) {
    const std::span<const double> energies = graph_.regions().energies(region);
    double* sum = mutable_term(region);
    for (std::size_t entry = 0; entry < energies.size(); ++entry) {
      if (sum[entry] != infinity) sum[entry] = energies[entry];
    }
    for (const int link : links_.down(region)) {
      const double* incoming = message(link);
      const double* extra = conditional(link);
      links_.projection(link).for_each([=](int entry, int state) {
        sum[entry] = add_down(sum[entry], incoming[state]);
        if (extra != nullptr) sum[entry] = add_down(sum[entry], extra[entry]);
      });
    }
    for (const int link : links_.up(region)) {
      const double* outgoing = message(link);
      for (std::size_t entry = 0; entry < energies.size(); ++entry) {
        sum[entry] = add_down(sum[entry], -outgoing[entry]);
      }
    }
  });
}

}  // namespace normprod::graph
