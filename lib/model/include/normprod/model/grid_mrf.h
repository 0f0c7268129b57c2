#pragma once

#include <normprod/core/buffer.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <variant>

namespace normprod {

/// Costs or weights, in whichever type holds them exactly. Narrower types solve sooner.
using Numbers =
    std::variant<Buffer<std::uint8_t>, Buffer<std::uint16_t>, Buffer<float>, Buffer<double>>;

/// The same in someone else's memory.
struct NumbersView : std::variant<std::span<const std::uint8_t>, std::span<const std::uint16_t>,
                                  std::span<const float>, std::span<const double>> {
  using variant::variant;
  NumbersView(const Numbers& numbers);
};

std::size_t count_of(const NumbersView& numbers);
std::size_t bytes_of(const NumbersView& numbers);
double number_at(const NumbersView& numbers, std::size_t index);

enum class Penalty { potts, linear, quadratic };

/// "potts", "linear" or "quadratic".
std::string_view name(Penalty penalty);

/// What two neighbours pay for labels that lie a distance d apart, before their edge's weight:
/// weight × min(d, truncation), weight × min(d², truncation), or for Potts weight × (d ≠ 0).
struct Smoothness {
  Penalty penalty = Penalty::linear;
  double weight = 1;
  double truncation = std::numeric_limits<double>::infinity();

  double cost(std::int64_t difference) const {
    const double distance = std::abs(static_cast<double>(difference));
    if (penalty == Penalty::potts) return weight * std::min(distance, 1.0);
    return weight *
           std::min(penalty == Penalty::linear ? distance : distance * distance, truncation);
  }
};

/// A Markov random field on a 4-connected grid. Pixel p = y × width + x takes one of the labels
/// offset(p) … offset(p) + labels − 1, and a labeling's energy is the sum of its pixels' costs and
/// its edges' weighted smoothness.
template <class Array, class Offsets>
struct Grid {
  static constexpr int max_labels = 16'384;
  static constexpr int max_offset = 1 << 17;
  /// Bounds finite costs and weights, so that no energy overflows.
  static constexpr double max_magnitude = 1e100;

  int width = 0;
  int height = 0;
  int labels = 0;
  /// height × width × labels. Infinity forbids a label.
  Array costs;
  Smoothness smoothness;
  /// 2 × height × width: edges to the right, then edges down, with the last column and the last
  /// row unused. Empty means all 1.
  Array edge_weights;
  /// height × width: each pixel's first label. Empty means all 0.
  Offsets offsets;

  std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }
  int offset(std::size_t pixel) const { return offsets.empty() ? 0 : offsets[pixel]; }

  double edge_weight(std::size_t edge) const {
    return std::visit([=](const auto& all) -> double { return all.empty() ? 1 : all[edge]; },
                      edge_weights);
  }
  /// Of a label with the pixel's offset included.
  double cost(std::size_t pixel, int label) const {
    const std::size_t index = pixel * labels + (label - offset(pixel));
    return std::visit([=](const auto& all) -> double { return all[index]; }, costs);
  }

  /// A view of this model.
  template <class View>
  operator Grid<NumbersView, View>() const {
    return {width, height, labels, costs, smoothness, edge_weights, offsets};
  }
};

/// Owns its arrays.
using GridMrf = Grid<Numbers, Buffer<std::int32_t>>;
/// Views the caller's arrays, and owns nothing.
using GridProblem = Grid<NumbersView, std::span<const std::int32_t>>;

/// Each pixel's label, its offset included; height × width.
using GridLabeling = Buffer<std::int32_t>;

/// Throws std::invalid_argument on wrong sizes. NaN, a negative weight, or a pixel with every label
/// forbidden throws InvalidInput about "costs" or "edge-weights", and names the pixel.
void validate(const GridProblem& model);

/// The same for any thread count. Throws std::invalid_argument on a label that its pixel lacks.
double energy(const GridProblem& model, std::span<const std::int32_t> labeling);

}  // namespace normprod
