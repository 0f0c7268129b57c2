#pragma once

#include <normprod/model/grid_mrf.h>
#include <normprod/solver/options.h>
#include <normprod/solver/summary.h>

#include <cstddef>
#include <optional>
#include <string_view>

namespace normprod {

/// The number type in the vector lanes. Each is about half as fast as the one before.
enum class Precision { int16, float32, float64 };

/// What only the grid solver takes.
struct GridOptions {
  /// Fill `GridSolution::beliefs`. Needs ε > 0.
  bool beliefs = false;
  /// Fill `GridSolution::mean` and `deviation`. Needs ε > 0.
  bool moments = false;
  /// Fill `GridSolution::margin`.
  bool margin = false;
  /// At ε = 0, improve the labeling by exact moves of whole rows and columns.
  bool polish = true;
  /// The solver starts in the narrowest lanes that suit the model, and widens them when they stop
  /// its progress. These two limit that choice, and with it the memory taken.
  Precision narrowest = Precision::int16;
  Precision widest = Precision::float64;
};

struct GridSolution {
  /// At ε = 0 the best labeling found; at ε > 0 each pixel's most probable label.
  GridLabeling labeling;
  Summary summary;
  /// Probabilities, shaped like the costs.
  Buffer<float> beliefs;
  /// Each pixel's expected label (offset included) and standard deviation under its belief.
  Buffer<float> mean;
  Buffer<float> deviation;
  /// For each pixel, how much more energy its belief gives to the best label that is at least two
  /// away from the best of all. Large where the pixel is sure, but clipped somewhere above the
  /// cost of three of the dearest edges.
  Buffer<float> margin;
};

/// Norm-product on a grid. At ε = 0 it stops on the gap, and at ε > 0 on the residual. Throws
/// std::invalid_argument on a bad model or options.
GridSolution solve(const GridMrf& model, const SolveOptions& options = {},
                   const GridOptions& grid_options = {});

/// The most that `solve` allocates, outputs included, for a model of this shape in lanes no wider
/// than `grid_options.widest`.
std::size_t solve_memory_bytes(int width, int height, int labels, const SolveOptions& options,
                               const GridOptions& grid_options);

/// The instruction set that the kernels use on this processor, such as "AVX2".
std::string_view instruction_set();

}  // namespace normprod
