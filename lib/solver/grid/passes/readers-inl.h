// Observers that turn marginals into labels, margins and beliefs.

#if defined(NORMPROD_GRID_READERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_READERS_INL_H
#undef NORMPROD_GRID_READERS_INL_H
#else
#define NORMPROD_GRID_READERS_INL_H
#endif

#include <numeric>

#include "grid/passes/walker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// Per-pixel results. The planes are laid out for the rows, whose pass fills them.
template <class V>
struct Readings {
  Plane<V> labels;
  Plane<V> margins;
  /// See `Rivals`.
  Plane<V> firsts;
  Plane<V> seconds;
  Plane<V> leads;
  /// In the image's order, with labels counted from each pixel's offset.
  Buffer<float> beliefs;
  Buffer<float> mean;
  Buffer<float> deviation;
};

/// See `Engine::closest_rivals`.
template <class V>
std::vector<Rivals> closest_rivals(const GridProblem& model, const Readings<V>& readings,
                                   std::size_t count) {
  const Plane<V> leads = readings.leads.transposed();
  const double doubt = search::lead_of_closest(count, model.pixels(), [&](std::size_t pixel) {
    return leads.line(pixel / model.width)[pixel % model.width];
  });
  const V longest_lead = all<V>(doubt);

  std::vector<Rivals> found;
  for (int y = 0; y < model.height; ++y) {
    for (int first = 0; first < model.width; first += lane_count<V>) {
      if (hn::AllTrue(hn::DFromV<V>(), hn::Gt(leads.load(y, first), longest_lead))) continue;
      for (int x = first; x < std::min(first + lane_count<V>, model.width); ++x) {
        if (leads.line(y)[x] > doubt) continue;
        const int pixel = y * model.width + x;
        const auto label = [&](const Plane<V>& plane) {
          return model.offset(pixel) + static_cast<int>(plane.line(x)[y]);
        };
        found.push_back({pixel, {label(readings.firsts), label(readings.seconds)}});
      }
    }
  }
  return found;
}

/// Takes each pixel's best label, and its rivals and its margin if there are planes for those.
template <class V>
class LabelReader final : public Observer<V> {
 public:
  LabelReader(const Strip& strip, int labels, Readings<V>& readings)
      : first_chain_(strip.first_chain), labels_(labels), readings_(readings) {}

  void visit(const Visit<V>& visit) override {
    const V best = label_of(visit.least, visit.marginal, labels_);
    readings_.labels.store(visit.position, first_chain_, best);
    if (!readings_.leads.empty()) read_rivals(visit, best);
    if (readings_.margins.empty()) return;
    V rival = top<V>();
    V distance = best;
    for (int l = 0; l < labels_; ++l, distance = hn::Sub(distance, all<V>(1))) {
      const auto apart = hn::Gt(hn::Abs(distance), all<V>(1));
      rival = hn::IfThenElse(apart, hn::Min(rival, visit.marginal[l]), rival);
    }
    readings_.margins.store(visit.position, first_chain_,
                            within_ceiling(part(visit.share, subtract(rival, visit.least))));
  }

 private:
  void read_rivals(const Visit<V>& visit, V best) {
    V cost;
    const V second = runner_up(best, visit.marginal, labels_, cost);
    readings_.firsts.store(visit.position, first_chain_, best);
    readings_.seconds.store(visit.position, first_chain_, second);
    readings_.leads.store(visit.position, first_chain_, subtract(cost, visit.least));
  }

  const int first_chain_;
  const int labels_;
  Readings<V>& readings_;
};

/// Each lane's distribution over the labels, in floating point.
template <class V>
class Distribution {
 public:
  using Real = std::conditional_t<saturates<V>, float, Lane<V>>;
  using W = Vector<Real>;
  /// Vectors of `Real` for each label.
  static constexpr int groups = lane_count<V> / lane_count<W>;

  Distribution(int labels, double temperature, Workspace& workspace)
      : labels_(labels),
        ring_(temperature),
        scaled_(workspace.take<V>(labels)),
        values_(workspace.take<W>(labels * groups)) {}

  /// Becomes proportional to exp(−share × (costs − least) / T).
  void set(const V* costs, V least, V share) {
    for (int l = 0; l < labels_; ++l) scaled_[l] = part(share, subtract(costs[l], least));
    convert(numbers(scaled_), labels_ * lane_count<V>, numbers(values_));
    for (int group = 0; group < groups; ++group) {
      W total = all<W>(0);
      for (int at = group; at < labels_ * groups; at += groups) {
        total = hn::Add(total, values_[at] = ring_.value(values_[at]));
      }
      const W scale = hn::Div(all<W>(1), total);
      for (int at = group; at < labels_ * groups; at += groups) {
        values_[at] = hn::Mul(values_[at], scale);
      }
    }
  }

  const Real* of_label(int label) const { return numbers(values_ + label * groups); }

  /// Sets `out[lane]` to the mean of `quantity(label, lane)`.
  template <class Quantity>
  HWY_INLINE void average(const Quantity& quantity, Real* out) const {
    Real sums[lane_count<V>] = {};
    for (int l = 0; l < labels_; ++l) {
      const Real* probabilities = of_label(l);
#pragma omp simd
      for (int lane = 0; lane < lane_count<V>; ++lane) {
        sums[lane] += probabilities[lane] * static_cast<Real>(quantity(l, lane));
      }
    }
    std::copy_n(sums, lane_count<V>, out);
  }

  /// The largest difference in any probability, in the first `lanes` lanes.
  double distance(const Distribution& other, int lanes) const {
    W most[groups];
    for (int group = 0; group < groups; ++group) {
      most[group] = all<W>(0);
      for (int at = group; at < labels_ * groups; at += groups) {
        most[group] = hn::Max(most[group], hn::Abs(hn::Sub(values_[at], other.values_[at])));
      }
    }
    return *std::max_element(numbers(most), numbers(most) + lanes);
  }

 private:
  const int labels_;
  const SumProduct<W> ring_;
  V* const scaled_;
  W* const values_;
};

/// Watches a pass along the columns that carries its marginals, and then one along the rows. Each
/// adds its edges' part of θ·b. The first adds the pixels' part; the second compares the two
/// marginals, and takes their geometric mean as the belief.
template <class V>
class BeliefReader final : public Observer<V> {
 public:
  BeliefReader(const LaneModel<V>& model, const State<V>& state, const Strip& strip,
               double temperature, Readings<V>& readings, Workspace& workspace)
      : model_(model),
        state_(state),
        strip_(strip),
        labels_(model.shape.labels),
        readings_(readings),
        label_reader_(strip, labels_, readings),
        expectation_(model.shape, workspace, Expectation<V>(temperature)),
        own_(labels_, temperature, workspace),
        other_(labels_, temperature, workspace),
        edge_costs_(workspace.take<V>(model.shape.room())),
        blend_(workspace.take<V>(labels_)),
        turner_(labels_, workspace) {}

  void visit(const Visit<V>& visit) override {
    own_.set(visit.marginal, visit.least, visit.share);
    if (visit.position > 0) add_expectation(edge_costs_, 1);
    if (visit.edge_marginal != nullptr) {
      const V least =
          tabulate(labels_, blend_, [&](int l) HWY_ATTR { return visit.edge_marginal[l]; });
      compare_with(blend_, least, fraction<V>(1));
    }
    if (strip_.direction == columns)
      return add_expectation(model_.half_costs.at(strip_, visit.position), 2);

    const V* carried = state_.carried.at(strip_, visit.position);
    compare_with(carried, all<V>(0), visit.share);
    const V half = fraction<V>(0.5);
    const V least = tabulate(labels_, blend_, [&](int l) HWY_ATTR {
      return add(part(half, subtract(visit.marginal[l], visit.least)), part(half, carried[l]));
    });
    label_reader_.visit({visit.position, blend_, least, visit.share});
    own_.set(blend_, least, visit.share);
    turner_.store(own_.of_label(0), readings_.beliefs.data(), pixel(visit.position, 0),
                  strip_.length, strip_.chains);
    if (!readings_.mean.empty()) write_moments(visit.position);
  }

  void sending(const Edge<V>& edge, const V* source, V least) override {
    std::copy_n(numbers(source), labels_ * lane_count<V>, numbers(expectation_.source()));
    expectation_.send(edge, least, edge_costs_);
  }

  /// In the lanes' units.
  long double expected_energy() const {
    return std::accumulate(expected_, expected_ + strip_.chains, 0.0L);
  }

  double residual = 0;

 private:
  using Real = typename Distribution<V>::Real;

  void compare_with(const V* costs, V least, V share) {
    other_.set(costs, least, share);
    residual = std::max(residual, own_.distance(other_, strip_.chains));
  }

  void add_expectation(const V* costs, double factor) {
    Real means[lane_count<V>];
    own_.average([=](int l, int lane) HWY_ATTR { return numbers(costs + l)[lane]; }, means);
    for (int lane = 0; lane < lane_count<V>; ++lane) expected_[lane] += factor * means[lane];
  }

  std::size_t pixel(int x, int lane) const {
    return static_cast<std::size_t>(strip_.first_chain + lane) * strip_.length + x;
  }

  void write_moments(int x) {
    Real mean[lane_count<V>];
    Real variance[lane_count<V>];
    own_.average([](int l, int) { return l; }, mean);
    own_.average([&](int l, int lane) { return (l - mean[lane]) * (l - mean[lane]); }, variance);
    for (int lane = 0; lane < strip_.chains; ++lane) {
      readings_.mean[pixel(x, lane)] = static_cast<float>(mean[lane]);
      readings_.deviation[pixel(x, lane)] = std::sqrt(static_cast<float>(variance[lane]));
    }
  }

  const LaneModel<V>& model_;
  const State<V>& state_;
  const Strip strip_;
  const int labels_;
  Readings<V>& readings_;
  LabelReader<V> label_reader_;
  SoftMessenger<V, Expectation<V>> expectation_;
  Distribution<V> own_;
  Distribution<V> other_;
  /// For each label here, the mean cost of the edge that leads here.
  V* const edge_costs_;
  V* const blend_;
  const PixelMajor<V> turner_;
  double expected_[lane_count<V>] = {};
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
