// A grid model in lanes: scaled, rounded down and tiled.

#if defined(NORMPROD_GRID_LANE_MODEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NORMPROD_GRID_LANE_MODEL_INL_H
#undef NORMPROD_GRID_LANE_MODEL_INL_H
#else
#define NORMPROD_GRID_LANE_MODEL_INL_H
#endif

#include "grid/engine.h"
#include "grid/messages-inl.h"
#include "grid/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::grid::HWY_NAMESPACE {

/// The edges of one direction, each at the pixel before it. Edges that leave the grid weigh 0.
template <class V>
struct EdgePlanes {
  Plane<V> weight;
  Plane<V> cap;
  /// Empty if the model has no offsets.
  Plane<V> shift;

  HWY_INLINE Edge<V> load(int position, int first_chain) const {
    return {weight.load(position, first_chain), cap.load(position, first_chain),
            shift.empty() ? all<V>(0) : shift.load(position, first_chain)};
  }

  EdgePlanes transposed(Workers& workers) const {
    return {weight.transposed(workers), cap.transposed(workers), shift.transposed(workers)};
  }
};

template <class V>
class LaneModel {
 public:
  LaneModel(const EngineSetup& setup, Workers& workers)
      : tiling{setup.model.width, setup.model.height},
        shape(message_shape(setup)),
        costs(tiling, shape.labels),
        units(setup.scaling.units),
        integral_(setup.magnitudes.integral) {
    std::visit([&](const auto& source) { import_costs(source, workers); }, setup.model.costs);
    edges[columns] = import_edges(setup.model, columns, workers);
    edges[rows] = import_edges(setup.model, rows, workers).transposed(workers);
  }

  /// The energy in the model as given that a sum of costs in the lanes stands for.
  double energy(long double sum) const { return static_cast<double>(base_ + sum / units); }

  /// The same for a lower bound, with room for every rounding outside the lanes.
  double lower_bound(Exact minima) const {
    const auto sum = static_cast<long double>(minima);
    const double bound = energy(sum) - 0x1p-40 * (base_magnitude_ + std::abs(sum / units));
    return integral_ ? std::ceil(bound) + 0.0 : bound;  // + 0.0 turns −0 into 0.
  }

  const Tiling<V> tiling;
  const MessageShape shape;
  /// Laid out for the columns. Each pixel's least cost is 0.
  Volume<V> costs;
  EdgePlanes<V> edges[2];
  const double units;

 private:
  static constexpr int side = lane_count<V>;
  static constexpr double limit = ceiling(precision_of<V>);
  /// A marginal adds two messages to a cost, and must not saturate at every label.
  static constexpr double edge_limit = static_cast<std::int64_t>(limit / 3);

  static double truncation(const Smoothness& smoothness) {
    return smoothness.penalty == Penalty::potts ? 1 : std::min(smoothness.truncation, 0x1p50);
  }

  static MessageShape message_shape(const EngineSetup& setup) {
    const GridMrf& model = setup.model;
    const double cut = truncation(model.smoothness);
    const double reach = model.smoothness.penalty == Penalty::quadratic ? std::sqrt(cut) : cut;
    const double max_weight = setup.magnitudes.max_weight * setup.scaling.units;
    const int max_shift = setup.magnitudes.max_shift;
    const double longest_jump = model.labels - 1 + max_shift;
    return {model.labels,
            model.smoothness.penalty,
            static_cast<int>(std::clamp(std::ceil(reach) - 1, 0.0, longest_jump)),
            std::min(max_shift, max_lane_shift),
            std::min(max_weight, edge_limit),
            std::min(max_weight * cut, edge_limit)};
  }

  /// Shortening a longer shift only lowers the edge's cost.
  static constexpr int max_lane_shift = saturates<V> ? GridMrf::max_labels - 1 : 1 << 22;

  template <class Source>
  void import_costs(const Buffer<Source>& source, Workers& workers) {
    // Scaling by a power of two and rounding down are both exact in this type.
    using Stage = std::conditional_t<std::is_integral_v<Source> && saturates<V>, float, double>;
    const std::size_t labels = shape.labels;
    std::vector<double> magnitudes(tiling.strips(rows));
    base_ = workers.sum(tiling.strips(rows), [&](int band, Workspace& workspace) HWY_ATTR {
      const std::size_t room = (labels + side) * side;
      auto* by_pixel = workspace.take<Stage>(room);
      auto* by_label = workspace.take<Stage>(room);
      std::fill_n(by_pixel, room, 0);
      long double base = 0;
      for (int y = band * side; y < (band + 1) * side; ++y) {
        for (int index = 0; index < tiling.strips(columns); ++index) {
          const Strip strip = tiling.strip(columns, index);
          if (y >= tiling.height) {
            fill(costs.at(strip, y), shape.labels, all<V>(0));
            continue;
          }
          const std::size_t pixel = static_cast<std::size_t>(y) * tiling.width + strip.first_chain;
          convert(&source[pixel * labels], strip.chains * labels, by_pixel);
          std::fill(by_pixel + strip.chains * labels, by_pixel + side * labels, 0);
          base += scale_pixels(by_pixel, by_label, magnitudes[band]);
          convert(by_label, labels * side, numbers(costs.at(strip, y)));
        }
      }
      return base;
    });
    for (const double magnitude : magnitudes) base_magnitude_ += magnitude;
  }

  /// Turns a vector's worth of pixels from [pixel][label] into whole units above each pixel's
  /// least cost, as [label][pixel]. Returns the sum of the least costs.
  template <class Stage>
  double scale_pixels(const Stage* by_pixel, Stage* by_label, double& magnitude) const {
    using W = Vector<Stage>;
    constexpr int step = lane_count<W>;
    constexpr int groups = side / step;
    const int labels = shape.labels;
    const double stage_units = sizeof(Stage) == 4 ? std::clamp(units, 0x1p-100, 0x1p100) : units;
    const W scale = all<W>(stage_units);
    W leasts[groups];
    for (int group = 0; group < groups; ++group) {
      W* scaled = reinterpret_cast<W*>(by_label) + group;
      const Stage* pixels = by_pixel + group * step * labels;
      for (int label = 0; label < labels; label += step) {
        transpose<W>(
            [&](int k) HWY_ATTR { return hn::LoadU(hn::DFromV<W>(), pixels + k * labels + label); },
            [&](int k, W cost)
                HWY_ATTR { scaled[(label + k) * groups] = hn::Floor(hn::Mul(cost, scale)); });
      }
      W least = scaled[0];
      for (int label = 1; label < labels; ++label) least = hn::Min(least, scaled[label * groups]);
      for (int label = 0; label < labels; ++label) {
        scaled[label * groups] = hn::Min(hn::Sub(scaled[label * groups], least), all<W>(limit));
      }
      leasts[group] = least;
    }
    double sum = 0;
    double absolute_sum = 0;
#pragma omp simd reduction(+ : sum, absolute_sum)
    for (int lane = 0; lane < side; ++lane) {
      sum += numbers(leasts)[lane];
      absolute_sum += std::abs(numbers(leasts)[lane]);
    }
    magnitude += absolute_sum / stage_units;
    return sum / stage_units;
  }

  /// Laid out for the columns, whichever their direction.
  EdgePlanes<V> import_edges(const GridMrf& model, Direction direction, Workers& workers) const {
    EdgePlanes<V> planes{{tiling, columns}, {tiling, columns}, {}};
    if (shape.max_shift > 0) planes.shift = {tiling, columns};
    const int step = direction == rows ? 1 : model.width;
    const double scale = model.smoothness.weight * units;
    const double cut = truncation(model.smoothness);
    workers.for_each(tiling.strips(rows), [&](int band, Workspace& workspace) HWY_ATTR {
      const std::size_t pitch = planes.weight.pitch();
      auto* given = workspace.take<double>(pitch);
      for (int y = band * side; y < std::min((band + 1) * side, model.height); ++y) {
        const std::size_t pixel = static_cast<std::size_t>(y) * model.width;
        const int count = direction == rows ? model.width - 1 : y + 1 < model.height ? step : 0;
        std::fill(given + count, given + pitch, 0);
        read_weights(model.edge_weights, pixel + (direction == rows ? 0 : model.pixels()), count,
                     given);
        round_down(given, pitch, scale, 1, planes.weight.line(y));
        round_down(given, pitch, scale, cut, planes.cap.line(y));
        if (planes.shift.empty()) continue;
        const std::int32_t* offsets = &model.offsets[pixel];
        Lane<V>* shifts = planes.shift.line(y);
        for (int x = 0; x < count; ++x) {
          shifts[x] =
              std::min(std::max(offsets[x + step] - offsets[x], -max_lane_shift), max_lane_shift);
        }
        std::fill(shifts + count, shifts + pitch, 0);
      }
    });
    return planes;
  }

  static void read_weights(const Numbers& weights, std::size_t first, int count, double* out) {
    std::visit(
        [&](const auto& buffer) HWY_ATTR {
          if (buffer.empty()) {
            std::fill_n(out, count, 1);
          } else {
            convert(buffer.data() + first, count, out);
          }
        },
        weights);
  }

  static void round_down(const double* weights, std::size_t count, double scale, double penalty,
                         Lane<V>* out) {
    for (std::size_t x = 0; x < count; ++x) {
      const double cost = std::floor(weights[x] * scale * penalty);
      out[x] = static_cast<Lane<V>>(cost < edge_limit ? cost : edge_limit);
    }
  }

  const bool integral_;
  /// The sum of each pixel's least cost, and of their absolute values.
  long double base_ = 0;
  double base_magnitude_ = 0;
};

}  // namespace normprod::grid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
