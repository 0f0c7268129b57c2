#pragma once

#include "graph/messages/message_passing.h"
#include "graph/presolve/domains.h"

#include <optional>
#include <vector>

namespace normprod::graph {

/// Reads a feasible labeling off the messages. Each belief's best state would not do: ties give
/// poor labelings, and hard constraints impossible ones. So it fixes one variable at a time, given
/// those before, restores arc consistency, and backs up at a dead end.
class Decoder {
 public:
  /// `messages` must outlive this. Throws InfeasibleModel.
  explicit Decoder(const MessagePassing& messages);

  /// Spreads from `root`, or without one takes the variables in turn, which is fastest. It gives up
  /// after so many dead ends. The next attempt then begins with the variables that caused them.
  /// Throws InfeasibleModel if it has tried everything.
  std::optional<Labeling> decode(std::optional<int> root, std::size_t dead_ends,
                                 const Progress& progress);

  bool has_constraints() const { return domains_.has_constraints(); }
  /// In table entries, since construction.
  std::size_t work() const { return work_ + domains_.work(); }

 private:
  std::vector<int> order_from(std::optional<int> root);
  int best_state(int variable);

  const MessagePassing& messages_;
  const FactorGraph& regions_;
  Groups<int> regions_at_;
  Domains domains_;
  std::size_t start_mark_ = 0;
  /// How often each variable has been at a dead end, lately.
  std::vector<float> blame_;
  Scratch scratch_;
  std::size_t work_ = 0;
};

[[noreturn]] void throw_infeasible();

}  // namespace normprod::graph
