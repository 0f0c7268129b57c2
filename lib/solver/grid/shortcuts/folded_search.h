#pragma once

#include "grid/shortcuts/relaxation.h"

namespace normprod::grid {

/// A grid thinner than a vector would leave most lanes empty. This cuts it into pieces and stacks
/// them. The edges across the cuts are dropped, which can only lower the bound, and by little.
class FoldedSearch final : public Relaxation {
 public:
  /// 1 where folding would not pay, or would cost too much of the gap.
  static int pieces_for(const GridProblem& model, const SolveOptions& options);
  /// Without its arrays.
  static GridProblem shape_of(const GridProblem& model, int pieces);

  FoldedSearch(const GridProblem& model, GridOptions options, int pieces);

  std::optional<StopReason> run(Monitor& monitor, GridSolution& best) override;
  DualState dual_state() override;

 private:
  template <class Task>
  void for_each_pixel(const Task& task) const;
  /// Copies each pixel's `depth` numbers.
  template <class T>
  Buffer<T> folded(std::span<const T> whole, std::size_t depth) const;
  template <class T>
  Buffer<T> unfolded(const Buffer<T>& folded, std::size_t depth) const;
  template <class T>
  Buffer<T> folded_edges(std::span<const T> weights) const;

  GridProblem whole_;
  GridMrf stack_;
  std::optional<GridSolver> solver_;
};

}  // namespace normprod::grid
