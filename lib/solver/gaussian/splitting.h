#pragma once

#include <normprod/solver/gaussian_solver.h>

namespace normprod::gaussian {

/// The labels that the rows chose, and those that the columns chose. Both are height × width.
struct Optima {
  Buffer<float> of_rows;
  Buffer<float> of_columns;
};

/// All rows, or all columns, in strips of as many chains as a vector has lanes. Each array is
/// [strip][position along the chains][lane].
struct Chains {
  int strips = 0;
  int length = 0;
  /// The chains' tridiagonal matrix, as L D Lᵀ: minus L's entry below each pivot, and 1 / D.
  Buffer<float> ratios;
  Buffer<float> inverse_pivots;
  /// The curvature of the message from the other direction.
  Buffer<float> stiffness;
  /// The energy's own linear term, and this direction's share of it with the message's.
  Buffer<float> pulls;
  Buffer<float> right_side;
};

/// Rows and columns each hold half of every pixel's precision, and minimise their part exactly, in
/// turn. Each hands the other a parabola for every pixel. Only its slope changes from sweep to
/// sweep, which makes this Peaceman and Rachford's splitting, and lets each chain be factorised
/// once.
class Splitting {
 public:
  /// Throws std::invalid_argument on a number out of range.
  explicit Splitting(const GaussianProblem& problem);

  /// `optima` gets those of the last sweep.
  void sweep(int count, Optima& optima);

 private:
  int width_;
  int height_;
  Chains rows_;
  Chains columns_;
};

}  // namespace normprod::gaussian
