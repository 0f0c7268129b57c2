#pragma once

#include <normprod/model/buffer.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <variant>

namespace normprod {

/// Costs or weights, in whichever type holds them exactly. Narrower types solve sooner.
using Numbers =
    std::variant<Buffer<std::uint8_t>, Buffer<std::uint16_t>, Buffer<float>, Buffer<double>>;

std::size_t count_of(const Numbers& numbers);
double number_at(const Numbers& numbers, std::size_t index);

enum class Penalty { potts, linear, quadratic };

/// What two neighbours pay for labels that lie a distance d apart, before their edge's weight:
/// weight × min(d, truncation), weight × min(d², truncation), or for Potts weight × (d ≠ 0).
struct Smoothness {
  Penalty penalty = Penalty::linear;
  double weight = 1;
  double truncation = std::numeric_limits<double>::infinity();

  double cost(std::int64_t difference) const;
};

/// A Markov random field on a 4-connected grid. Pixel p = y × width + x takes one of the labels
/// offset(p) … offset(p) + labels − 1, and a labeling's energy is the sum of its pixels' costs and
/// its edges' weighted smoothness.
struct GridMrf {
  static constexpr int max_labels = 16'384;
  static constexpr int max_offset = 1 << 17;
  /// Bounds finite costs and weights, so that no energy overflows.
  static constexpr double max_magnitude = 1e100;

  int width = 0;
  int height = 0;
  int labels = 0;
  /// height × width × labels. Infinity forbids a label.
  Numbers costs;
  Smoothness smoothness;
  /// 2 × height × width: edges to the right, then edges down, with the last column and the last
  /// row unused. Empty means all 1.
  Numbers edge_weights;
  /// height × width: each pixel's first label. Empty means all 0.
  Buffer<std::int32_t> offsets;

  std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }
  int offset(std::size_t pixel) const { return offsets.empty() ? 0 : offsets[pixel]; }
};

/// Each pixel's label, its offset included; height × width.
using GridLabeling = Buffer<std::int32_t>;

/// Throws std::invalid_argument, naming the pixel, on wrong sizes, NaN, a negative weight, or a
/// pixel with every label forbidden.
void validate(const GridMrf& model);

/// The same for any thread count. Every label must lie in its pixel's window.
double energy(const GridMrf& model, std::span<const std::int32_t> labeling);

}  // namespace normprod
