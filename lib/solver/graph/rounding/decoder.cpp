#include "graph/rounding/decoder.h"

#include "graph/messages/softmin.h"
#include "graph/traversal.h"
#include "graph/tuning.h"

#include <algorithm>
#include <numeric>

namespace normprod::graph {

void throw_infeasible() {
  throw InfeasibleModel("the model is infeasible: every labeling meets a forbidden entry");
}

Decoder::Decoder(const MessagePassing& messages)
    : messages_(messages),
      regions_(messages.graph().regions()),
      regions_at_(joining_factors(regions_)),
      domains_(regions_),
      blame_(regions_.variable_count()) {
  if (domains_.propagate()) throw_infeasible();
  start_mark_ = domains_.mark();
}

std::optional<Labeling> Decoder::decode(std::optional<int> root, std::size_t dead_ends,
                                        const Progress& progress) {
  struct Choice {
    int variable;
    int state;
    std::size_t mark;
    std::size_t position;
  };
  const auto is_open = [&](int variable) { return domains_.states(variable).size() > 1; };
  domains_.undo(start_mark_);
  const std::vector<int> order = order_from(root);
  std::vector<Choice> choices;
  constexpr std::size_t work_between_stop_checks = 100'000;
  std::size_t next_stop_check = work() + work_between_stop_checks;
  // A variable that fails is tried first until it succeeds, which finds the choice to blame.
  int stuck = order[0];

  for (std::size_t position = 0, failures = 0; position < order.size();) {
    const int variable = is_open(stuck) ? stuck : order[position];
    if (!is_open(variable)) {
      ++position;
      continue;
    }
    if (work() > next_stop_check) {
      if (progress.stopped()) return std::nullopt;
      next_stop_check = work() + work_between_stop_checks;
    }
    choices.push_back({variable, best_state(variable), domains_.mark(), position});
    domains_.keep_if(variable, [&](int state) { return state == choices.back().state; });

    while (const std::optional<int> failed = domains_.propagate()) {
      if (choices.empty()) throw_infeasible();
      for (const int involved : regions_.scope(*failed)) ++blame_[involved];
      if (++failures > dead_ends) return std::nullopt;
      stuck = variable;
      const Choice wrong = choices.back();
      choices.pop_back();
      position = wrong.position;
      domains_.undo(wrong.mark);
      domains_.keep_if(wrong.variable, [&](int state) { return state != wrong.state; });
    }
  }

  std::ranges::fill(blame_, 0);
  Labeling labeling(order.size());
  for (const int variable : order) labeling[variable] = domains_.states(variable)[0];
  return labeling;
}

std::vector<int> Decoder::order_from(std::optional<int> root) {
  std::vector<int> order(regions_.variable_count());
  std::iota(order.begin(), order.end(), 0);
  if (root) order = breadth_first_order(regions_, regions_at_, *root, *root % 2 == 1);
  const auto innocent =
      std::stable_partition(order.begin(), order.end(), [&](int at) { return blame_[at] > 0; });
  std::stable_sort(order.begin(), innocent, [&](int a, int b) { return blame_[a] > blame_[b]; });
  for (float& blame : blame_) blame *= tuning.primal.blame_decay;
  work_ += order.size();
  return order;
}

int Decoder::best_state(int variable) {
  const int size = regions_.size(variable);
  const std::span<const int> states = domains_.states(variable);
  double* cost = scratch_.take<double>(2 * static_cast<std::size_t>(size));
  double* least = cost + size;
  for (const int state : states) cost[state] = messages_.term(variable)[state];
  for (const int region : regions_at_[variable]) {
    const std::span<const int> scope = regions_.scope(region);
    const auto place = std::ranges::find(scope, variable) - scope.begin();
    const std::span<const double> term = messages_.term(region);
    for (const int state : states) least[state] = infinity;
    domains_.for_each_allowed(region, [&](int entry, const int* chosen) {
      least[chosen[place]] = std::min(least[chosen[place]], term[entry]);
    });
    for (const int state : states) cost[state] += least[state];
    work_ += term.size();
  }
  return std::ranges::min(states, {}, [&](int state) { return std::pair(cost[state], state); });
}

}  // namespace normprod::graph
