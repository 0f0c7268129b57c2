// Streams the edges as given through lanes of doubles.

#include "pairwise/certificate.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pairwise/certificate.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "grid/certificate/coupling-inl.h"
#include "pairwise/edges-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::pairwise::HWY_NAMESPACE {
namespace {

using V = Vector<double>;

/// One edge in each lane, from its near, earlier node to its far one. Its energies are divided by
/// its counting number, so that all have one temperature.
class EdgeBeliefs {
 public:
  EdgeBeliefs(const Model& model, const EdgeKind<V>& kind, const MessageShape& shape, double units,
              Messenger<V>& messenger, Workspace& workspace)
      : model_(model),
        kind_(kind),
        labels_(shape.labels),
        units_(units),
        ring_(model.epsilon * units),
        messenger_(messenger),
        coupler_(shape, model.epsilon * units, messenger, workspace),
        near_{workspace.take<V>(labels_), workspace.take<V>(labels_)},
        far_{workspace.take<V>(labels_), workspace.take<V>(labels_)},
        potential_(workspace.take<V>(labels_)),
        arriving_(workspace.take<V>(shape.room())),
        cheaper_(workspace.take<V>(shape.room())),
        message_(workspace.take<double>(labels_)) {
    for (V* array : {near_.probabilities, far_.probabilities, potential_})
      fill(array, labels_, all<V>(0));
    weights_ = all<V>(0);
    numbers_ = all<V>(1);
  }

  void put(int lane, std::size_t edge, int from, int to, const Engine& engine,
           const float* beliefs) {
    const std::uint32_t slot = model_.schedule.slot_of[edge] & ~Schedule::reversed;
    const bool reversed = model_.schedule.slot_of[edge] != slot;
    if (reversed) std::swap(from, to);
    numbers(&weights_)[lane] = kind_.weight(model_.problem.edge_weight(edge), reversed);
    numbers(&numbers_)[lane] = model_.counting_number(slot);
    engine.read_message(slot, message_);
    for (int l = 0; l < labels_; ++l) {
      numbers(near_.probabilities + l)[lane] =
          beliefs[static_cast<std::size_t>(from) * labels_ + l];
      numbers(far_.probabilities + l)[lane] = beliefs[static_cast<std::size_t>(to) * labels_ + l];
      numbers(potential_ + l)[lane] = message_[l];
    }
  }

  /// Over the first `count` edges that were put: θ·b, or their whole share of the free energy.
  double sum(int count, bool with_entropy) {
    const V entropies = hn::Add(near_.read(near_.probabilities, labels_, ring_),
                                far_.read(far_.probabilities, labels_, ring_));
    const V stretch = hn::Div(all<V>(1), numbers_);
    const V scale = hn::Mul(stretch, all<V>(units_));
    const V least = tabulate(labels_, messenger_.source(), [&](int l) HWY_ATTR {
      return hn::NegMulAdd(potential_[l], scale, far_.energies[l]);
    });
    for (int l = 0; l < labels_; ++l) potential_[l] = hn::Sub(messenger_.source()[l], least);
    const Edge<V> edge = kind_.edge(weights_, stretch);
    messenger_.send(edge.reversed(), least, arriving_);

    V terms = with_entropy ? coupler_.free_energy(edge, near_, far_, potential_, arriving_)
                           : expected_cost(stretch, least);
    // Under `trw`, each edge takes its counting number off those of its nodes.
    if (with_entropy && model_.entropy == Entropy::trw) terms = hn::Add(terms, entropies);
    terms = hn::Mul(terms, numbers_);
    return std::accumulate(numbers(&terms), numbers(&terms) + count, 0.0);
  }

 private:
  /// A softmin's slope in the edge's weight is the cost that its terms have on average.
  V expected_cost(V stretch, V least) {
    constexpr double step = 0x1p-20;
    messenger_.send(kind_.edge(weights_, hn::Mul(stretch, all<V>(1 - step))).reversed(), least,
                    cheaper_);
    V sum = all<V>(0);
    for (int l = 0; l < labels_; ++l)
      sum = hn::MulAdd(near_.probabilities[l], hn::Sub(arriving_[l], cheaper_[l]), sum);
    return hn::Mul(sum, all<V>(1 / step));
  }

  V weights_;
  V numbers_;
  const Model& model_;
  const EdgeKind<V>& kind_;
  const int labels_;
  const double units_;
  const SumProduct<V> ring_;
  Messenger<V>& messenger_;
  Coupler<V> coupler_;
  const Marginal<V> near_;
  const Marginal<V> far_;
  /// The message to the far node, and then what that node gives the edge.
  V* const potential_;
  /// The message back, and the same if the edge were a little cheaper.
  V* const arriving_;
  V* const cheaper_;
  double* const message_;
};

/// Σ H(b) over the nodes whose counting number starts from 1.
double node_entropy(const Model& model, std::span<const float> beliefs) {
  const std::size_t labels = model.problem.labels;
  return sum_chunks<double>(model.problem.nodes(), [&](std::size_t node, std::size_t end) {
    double sum = 0;
    for (; node < end; ++node) {
      if (model.entropy == Entropy::uniform && model.adjacency.degree(static_cast<int>(node)) > 0)
        continue;
      const std::span<const float> own = beliefs.subspan(node * labels, labels);
      const double total = std::accumulate(own.begin(), own.end(), 0.0);
      for (const double belief : own)
        sum -= belief > 0 ? belief / total * std::log(belief / total) : 0;
    }
    return sum;
  });
}

}  // namespace

double energy_of(const Model& model, const Engine& engine, std::span<const float> beliefs,
                 bool with_entropy) {
  const PairwiseProblem& problem = model.problem;
  const Scaling scaling = model.scaling(Precision::float64);
  const EdgeKind<V> kind(model, scaling, problem.labels);
  const MessageShape shape = kind.shape(model.shares.empty() ? 1 : model.schedule.widest_side);
  const double temperature = model.epsilon * scaling.units;
  const double slack = edge_slack(scaling.precision, problem.labels, temperature, shape.max_cap,
                                  model.magnitudes.longest_penalty);
  if (with_entropy && (model.magnitudes.forbids || !(slack < temperature))) return HUGE_VAL;

  const auto edges =
      sum_chunks<long double>(problem.edges(), [&](std::size_t first, std::size_t end) HWY_ATTR {
        Workspace workspace;
        double sum = 0;
        kind.with_messenger(
            shape, temperature, false, workspace, [&](Messenger<V>& messenger) HWY_ATTR {
              EdgeBeliefs lanes(model, kind, shape, scaling.units, messenger, workspace);
              int count = 0;
              problem.for_each_edge(first, end, [&](std::size_t edge, int from, int to) HWY_ATTR {
                lanes.put(count++, edge, from, to, engine, beliefs.data());
                if (count == lane_count<V>) sum += lanes.sum(std::exchange(count, 0), with_entropy);
              });
              if (count > 0) sum += lanes.sum(count, with_entropy);
            });
        return sum;
      });
  const double pairs = model.magnitudes.least_pair * model.magnitudes.total_weight;
  const Base data =
      Base{pairs, std::abs(pairs)} +
      std::visit([&](auto costs)
                     HWY_ATTR { return expected_costs(costs, problem.labels, beliefs); },
                 problem.costs);
  const auto total = static_cast<double>(data.sum + edges / scaling.units);
  if (!with_entropy) return total;
  const auto terms = static_cast<double>(problem.nodes() + model.schedule.slots());
  return total - model.epsilon * node_entropy(model, beliefs) + 2 * slack * terms / scaling.units +
         rounding_margin * data.magnitude;
}

}  // namespace normprod::pairwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::pairwise {

HWY_EXPORT(energy_of);

double expected_energy(const Model& model, const Engine& engine, std::span<const float> beliefs) {
  return HWY_DYNAMIC_DISPATCH(energy_of)(model, engine, beliefs, false);
}

double free_energy(const Model& model, const Engine& engine, std::span<const float> beliefs) {
  return HWY_DYNAMIC_DISPATCH(energy_of)(model, engine, beliefs, true);
}

}  // namespace normprod::pairwise
#endif
