#pragma once

#include "graph/rounding/decoder.h"
#include "graph/rounding/local_search.h"
#include "graph/rounding/patch_search.h"
#include "monitor.h"

#include <functional>
#include <optional>

namespace normprod::graph {

/// A labeling's energy in the model as the user gave it.
using ExactEnergy = std::function<double(const Labeling&)>;

/// Keeps the best labeling, and tells the monitor of each better one. Any step may throw
/// InfeasibleModel.
class PrimalSearch {
 public:
  /// Without `polish`, labelings are taken as they are decoded. The arguments must outlive this.
  PrimalSearch(const RegionGraph& graph, const ExactEnergy& energy, bool polish, Monitor& monitor);

  /// Decodes from these messages from now on.
  void follow(const MessagePassing& messages);

  /// Reads off a labeling, in another order each time.
  void decode();
  /// For the end of a run that has found nothing: decodes if there is time, and else takes each
  /// belief's best state, feasible or not.
  void find_any(double epsilon);
  /// One round of local search. With no feasible labeling yet, it decodes instead.
  void explore();
  /// Decodes and explores in proportion to the work that the messages have just had: more while
  /// that pays, and less when it does not.
  void take_turn(double message_work);

  bool found() const { return found_; }
  /// Arbitrary until one is found.
  const Labeling& best() const { return best_; }
  /// In table entries, since construction.
  double work() const { return decoding_work_ + annealing_work_ + quenching_work_ + patch_work_; }

 private:
  struct Polish {
    explicit Polish(const FactorGraph& model) : singles(model), patches(model) {}

    LocalSearch singles;
    PatchSearch patches;
  };

  /// These two are set up when first needed, which a run that is stopped early never does.
  Decoder& decoder();
  Polish& polish();

  std::optional<Labeling> read_off();
  Labeling annealed();
  void quench();
  /// These two say whether the best labeling improved.
  bool offer_patched(Labeling candidate);
  bool offer(const Labeling& candidate);

  const RegionGraph& graph_;
  const ExactEnergy& energy_;
  Monitor& monitor_;
  bool polishes_;
  int most_states_;
  const MessagePassing* messages_ = nullptr;
  std::optional<Decoder> decoder_;
  std::optional<Polish> polish_;
  Labeling best_;
  bool found_ = false;
  /// Patches have failed to improve the best labeling, since it last changed.
  bool settled_ = false;
  Random random_{1};
  double dead_ends_ = 100;
  double annealing_sweeps_ = 64;

  double decoding_work_ = 0;
  double annealing_work_ = 0;
  double quenching_work_ = 0;
  double patch_work_ = 0;
  /// Work that is due, and how much each unit of the messages' earns.
  double decoding_credit_ = 0;
  double exploring_credit_ = 0;
  double exploring_share_ = 1;
};

}  // namespace normprod::graph
