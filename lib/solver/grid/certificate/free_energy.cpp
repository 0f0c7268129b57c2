// Brackets the least free energy, between the dual and the free energy of beliefs that agree
// exactly. The model is streamed through floating-point lanes, from each chain's end to its start.

#include "grid/certificate/free_energy.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "grid/certificate/free_energy.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "grid/certificate/coupling-inl.h"
#include "grid/layout/lane_model-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {
namespace {

/// In the lanes' units, apart from `base`.
struct Sums {
  long double dual = 0;
  long double edges_and_entropy = 0;
  Base base;

  Sums operator+(const Sums& other) const {
    return {dual + other.dual, edges_and_entropy + other.edges_and_entropy, base + other.base};
  }
};

/// Of an edge, in the lanes' units.
double edge_temperature(const EngineSetup& setup, double epsilon) {
  return epsilon * setup.scaling.units * (setup.entropy == Entropy::trw ? 0.5 : 1);
}

template <class V, class Source>
class StripBracket {
 public:
  StripBracket(const EngineSetup& setup, std::span<const Source> costs, const SoftState& state,
               const MessageShape& shape, double temperature, const Strip& strip,
               Messenger<V>& messenger, Workspace& workspace)
      : tiling_{setup.model.width, setup.model.height},
        state_(state),
        strip_(strip),
        labels_(shape.labels),
        uniform_(setup.entropy == Entropy::uniform),
        scale_(setup.scaling.units / state.dual.units),
        ring_(temperature),
        messenger_(messenger),
        coupler_(shape, temperature, messenger, workspace),
        costs_(costs, labels_, setup.scaling.units / 2, workspace),
        turner_(labels_, workspace),
        here_{workspace.take<V>(labels_), workspace.take<V>(labels_)},
        next_{workspace.take<V>(labels_), workspace.take<V>(labels_)},
        share_(workspace.take<V>(labels_)),
        t_(workspace.take<V>(labels_)),
        ahead_(workspace.take<V>(shape.room())) {}

  Sums run(const EdgePlanes<V>& edges) {
    fill(ahead_, labels_, all<V>(0));
    for (int i = strip_.length - 1; i >= 0; --i) {
      std::swap(here_, next_);
      const V entropy = here_.read(load(state_.beliefs.data(), i), labels_, ring_);
      // Under `trw`, each direction has the counting number (1 − its edges) / 2 at a pixel.
      if (!uniform_ && i > 0 && i + 1 < strip_.length) include(entropy, sums_.edges_and_entropy);
      if (i + 1 < strip_.length) {
        include(coupler_.free_energy(edges.load(i, strip_.first_chain), here_, next_, t_, ahead_),
                sums_.edges_and_entropy);
      }
      read_share(i);
      const V least = pass_on(i);
      if (i > 0) messenger_.send(edges.load(i - 1, strip_.first_chain).reversed(), least, ahead_);
    }
    if (strip_.direction == columns) sums_.base = costs_.base;
    return sums_;
  }

 private:
  HWY_INLINE const V* load(const float* array, int position) const {
    return turner_.load(array, tiling_.pixel(strip_, position), tiling_.stride(strip_),
                        strip_.chains);
  }

  HWY_INLINE V scaled(V value) const {
    const V scale = all<V>(std::min<double>(scale_, std::numeric_limits<Lane<V>>::max()));
    return within_ceiling(hn::Mul(value, scale));
  }

  HWY_INLINE void include(V terms, long double& sum) const {
    sum += std::accumulate(numbers(&terms), numbers(&terms) + strip_.chains, 0.0);
  }

  /// This direction's share of θ. The two directions' add up to θ.
  HWY_INLINE void read_share(int position) {
    costs_.read(tiling_.pixel(strip_, position), tiling_.stride(strip_), strip_.chains, share_);
    const V* dual = load(state_.dual.shares.data(), position);
    V row_edges = all<V>(0);
    for (int lane = 0; uniform_ && lane < strip_.chains; ++lane) {
      const int x = strip_.direction == rows ? position : strip_.first_chain + lane;
      numbers(&row_edges)[lane] = (x > 0) + (x + 1 < tiling_.width);
    }
    for (int l = 0; l < labels_; ++l) {
      V extra = scaled(dual[l]);
      // There the dual state holds the rows' messages m, and each row edge takes −T ln b − m.
      if (uniform_) extra = hn::NegMulAdd(row_edges, here_.energies[l], hn::Add(extra, share_[l]));
      share_[l] =
          strip_.direction == columns ? hn::Add(share_[l], extra) : hn::Sub(share_[l], extra);
    }
  }

  /// Adds this position's terms of the dual. Sets the source of the message to the position before,
  /// whose minimum it returns, and `t_` to the same less that minimum.
  HWY_INLINE V pass_on(int position) {
    V* source = messenger_.source();
    V least =
        tabulate(labels_, source, [&](int l) HWY_ATTR { return hn::Add(share_[l], ahead_[l]); });
    if (position == 0) {
      include(strip_.length == 1 ? least : softmin(source, least), sums_.dual);
      return least;
    }
    // Under `trw` a whole chain is one term of the dual, and under `uniform` each edge is.
    if (uniform_ && position + 1 < strip_.length) {
      const V* arriving = load(state_.edge_messages[strip_.direction].data(), position);
      for (int l = 0; l < labels_; ++l) t_[l] = hn::Sub(here_.energies[l], scaled(arriving[l]));
      least = tabulate(labels_, share_, [&](int l) HWY_ATTR { return hn::Sub(source[l], t_[l]); });
      include(softmin(share_, least), sums_.dual);
      least = tabulate(labels_, source, [&](int l) HWY_ATTR { return t_[l]; });
    }
    include(least, sums_.dual);
    for (int l = 0; l < labels_; ++l) t_[l] = hn::Sub(source[l], least);
    return least;
  }

  HWY_INLINE V softmin(const V* costs, V least) const {
    V sum = all<V>(0);
    for (int l = 0; l < labels_; ++l) sum = hn::Add(sum, ring_.value(hn::Sub(costs[l], least)));
    return hn::Add(least, ring_.cost(sum));
  }

  const Tiling<V> tiling_;
  const SoftState& state_;
  const Strip strip_;
  const int labels_;
  const bool uniform_;
  /// From the units of the dual state to those of the lanes.
  const double scale_;
  const SumProduct<V> ring_;
  Messenger<V>& messenger_;
  Coupler<V> coupler_;
  CostReader<V, Source> costs_;
  const PixelMajor<V> turner_;
  Marginal<V> here_;
  Marginal<V> next_;
  V* const share_;
  V* const t_;
  V* const ahead_;
  Sums sums_;
};

/// How far one position of one chain can be off, in the lanes' units.
double slack_of(const EngineSetup& setup, double temperature) {
  const GridProblem& model = setup.model;
  Smoothness unit_weight = model.smoothness;
  unit_weight.weight = 1;
  return edge_slack(setup.scaling.precision, model.labels, temperature,
                    dearest_edge(model, setup.magnitudes) * setup.scaling.units,
                    unit_weight.cost(model.labels + setup.magnitudes.max_shift));
}

template <class V>
FreeEnergyBracket bracket_in(const EngineSetup& setup, double epsilon, const SoftState& state) {
  const double temperature = edge_temperature(setup, epsilon);
  const double slack = slack_of(setup, temperature);
  if (!(slack < temperature)) return {-HUGE_VAL, HUGE_VAL};

  Workers workers;
  const Tiling<V> tiling{setup.model.width, setup.model.height};
  PlanePool<V> pool(tiling, workers);
  const EdgeReader<V> reader(setup);
  const auto with_costs = [&]<class Source>(std::span<const Source> costs) HWY_ATTR {
    Sums sums;
    for (const Direction direction : {columns, rows}) {
      const EdgePlanes<V> edges = reader.read(direction, pool);
      sums = sums + workers.sum(tiling.strips(direction), [&](int index,
                                                              Workspace& workspace) HWY_ATTR {
        Sums found;
        with_messenger<V>(
            reader.shape, temperature, false, workspace, [&](Messenger<V>& messenger) HWY_ATTR {
              found = StripBracket<V, Source>(setup, costs, state, reader.shape, temperature,
                                              tiling.strip(direction, index), messenger, workspace)
                          .run(edges);
            });
        return found;
      });
    }
    const long double all_slack = 2 * slack * static_cast<double>(setup.model.pixels());
    const Base data = expected_costs(costs, setup.model.labels, state.beliefs);
    return FreeEnergyBracket{
        static_cast<double>(sums.base.sum + (sums.dual - all_slack) / setup.scaling.units -
                            rounding_margin * sums.base.magnitude),
        static_cast<double>(data.sum + (sums.edges_and_entropy + all_slack) / setup.scaling.units +
                            rounding_margin * data.magnitude)};
  };
  return std::visit(with_costs, setup.model.costs);
}

}  // namespace

/// Floats serve 16-bit beliefs, if their slack is lost beside the errors of those.
FreeEnergyBracket bracket(const EngineSetup& given, double epsilon, const SoftState& state) {
  constexpr double rough_slack = 0.005;
  EngineSetup setup = given;
  setup.scaling =
      choose_scaling(setup.model, setup.magnitudes, Precision::float32, setup.entropy, epsilon);
  const double temperature = edge_temperature(setup, epsilon);
  if (given.scaling.precision == Precision::int16 &&
      slack_of(setup, temperature) < rough_slack * temperature) {
    return bracket_in<Vector<float>>(setup, epsilon, state);
  }
  setup.scaling =
      choose_scaling(setup.model, setup.magnitudes, Precision::float64, setup.entropy, epsilon);
  return bracket_in<Vector<double>>(setup, epsilon, state);
}

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::grid {

HWY_EXPORT(bracket);

FreeEnergyBracket bracket_free_energy(const EngineSetup& setup, double epsilon,
                                      const SoftState& state) {
  return HWY_DYNAMIC_DISPATCH(bracket)(setup, epsilon, state);
}

}  // namespace normprod::grid
#endif
