#include "graph/tightening/tightening.h"

#include "graph/tuning.h"

#include <algorithm>
#include <utility>

namespace normprod::graph {
namespace {

double entries_of(const FactorGraph& model, std::span<const int> scope) {
  double entries = 1;
  for (const int variable : scope) entries *= model.size(variable);
  return entries;
}

/// Regions that make a ring agree, the small ones first: its pairs, and the ring itself if its
/// table is small, else a strip of triangles.
Scopes cover(const FactorGraph& model, const std::vector<int>& ring) {
  constexpr double largest_whole = 16;
  Scopes scopes;
  for (std::size_t k = 0; k < ring.size(); ++k) {
    scopes.push_back({ring[k], ring[(k + 1) % ring.size()]});
  }
  std::size_t low = 0;
  std::size_t high = ring.size() - 1;
  const auto rest = [&] { return std::span(ring).subspan(low, high - low + 1); };
  while (rest().size() > 3 && entries_of(model, rest()) > largest_whole) {
    const std::vector<int> triangle{ring[low], ring[high],
                                    rest().size() % 2 == 0 ? ring[++low] : ring[--high]};
    scopes.push_back({ring[low], ring[high]});
    scopes.push_back(triangle);
  }
  scopes.emplace_back(rest().begin(), rest().end());
  return scopes;
}

}  // namespace

Tightening::Tightening(const RegionGraph& graph)
    : regions_(graph.regions()),
      entries_left_(static_cast<double>(budget(regions_.all_energies().size()))) {}

Scopes Tightening::next_batch(const MessagePassing& messages, const Labeling& labeling, double gap,
                              int effort, const Progress& progress) {
  // A batch at most doubles the tables, unless the model is tiny, and nests within a second.
  constexpr TighteningTuning tuned = tuning.tightening;
  room_in_batch_ = std::clamp(static_cast<double>(regions_.all_energies().size()),
                              tuned.least_batch, tuned.most_batch);
  const PairGraph pairs(messages, progress);
  const double least_gain =
      tuned.least_promise * gap / std::max(1.0, regions_.variable_count() / tuned.large_model);
  const double short_gain = take_cycles(short_cycles(pairs, labeling, progress), least_gain);
  if (short_gain < tuned.poor_gain * gap || effort > 0) {
    take_cycles(frustrated_cycles(pairs, labeling, progress), least_gain);
  }
  if (effort > 0) {
    const double entries = 64 << 2 * effort;
    const auto count = static_cast<std::size_t>(std::clamp(room_in_batch_ / entries, 0.0, 1e4));
    for (std::vector<int>& scope : neighbourhoods(pairs, labeling, entries, count)) {
      if (scope.size() > 2) take({std::move(scope)});
    }
  }
  return std::exchange(batch_, {});
}

double Tightening::take_cycles(std::vector<Cycle> cycles, double least_gain) {
  std::ranges::stable_sort(cycles, std::greater(), &Cycle::gain);
  double gain = 0;
  for (const Cycle& cycle : cycles) {
    if (cycle.gain >= least_gain && take(cover(regions_, cycle.variables))) gain += cycle.gain;
  }
  return gain;
}

bool Tightening::take(Scopes scopes) {
  // The first may be larger than a batch, or large variables would never get a region.
  constexpr double largest_first = 1e6;
  double entries = 0;
  for (std::vector<int>& scope : scopes) {
    std::ranges::sort(scope);
    if (!chosen_.contains(scope)) entries += entries_of(regions_, scope);
  }
  const double room = batch_.empty() ? largest_first : std::min(room_in_batch_, largest_first);
  if (entries == 0 || entries > std::min(room, entries_left_)) return false;
  room_in_batch_ -= entries;
  entries_left_ -= entries;
  for (std::vector<int>& scope : scopes) {
    if (chosen_.insert(scope).second) batch_.push_back(std::move(scope));
  }
  return true;
}

}  // namespace normprod::graph
