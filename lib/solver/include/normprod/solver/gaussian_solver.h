#pragma once

#include <normprod/core/buffer.h>
#include <normprod/solver/options.h>
#include <normprod/solver/summary.h>

#include <cstddef>
#include <span>

namespace normprod {

/// A Markov random field with real labels on a 4-connected grid, whose energy is
///
///     ½ Σ precision × (x − target)²  +  ½ Σ edge weight × (x′ − x − step)².
///
/// x′ is the label to the right of x, or below it. It views the caller's arrays, and owns nothing.
struct GaussianProblem {
  /// Bounds every number, and its inverse the precisions, so that floats do not overflow.
  static constexpr float max_magnitude = 1e9F;

  int width = 0;
  int height = 0;
  /// height × width.
  std::span<const float> precisions;
  /// height × width. Empty means all 0.
  std::span<const float> targets;
  /// 2 × height × width: edges to the right, then edges down, with the last column and the last
  /// row unused.
  std::span<const float> edge_weights;
  std::span<const float> steps;

  std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }
};

struct GaussianSolution {
  /// height × width.
  Buffer<float> values;
  Summary summary;
};

/// Norm-product with quadratic messages along rows and columns. The model's mean is its optimum at
/// every temperature, so it is solved at ε = 0 whatever the options say, and stops on the gap.
/// Throws std::invalid_argument on wrong sizes, or a number out of range.
GaussianSolution solve(const GaussianProblem& problem, const SolveOptions& options = {});

}  // namespace normprod
