#include "grid/shortcuts/folded_search.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "grid/tuning.h"

namespace normprod::grid {
namespace {

constexpr FoldTuning tuned = tuning.fold;

int thickness(const GridProblem& model) { return std::min(model.width, model.height); }
int length(const GridProblem& model) { return std::max(model.width, model.height); }
bool is_tall(const GridProblem& model) { return model.height > model.width; }

}  // namespace

int FoldedSearch::pieces_for(const GridProblem& model, const SolveOptions& options) {
  const bool folds = options.epsilon == 0 &&
                     options.entropy.value_or(Entropy::trw) == Entropy::trw &&
                     thickness(model) > 1 && thickness(model) <= tuned.thickest;
  if (!folds) return 1;
  // A cut costs less than one column's share of the energy.
  const double affordable = std::min(options.relative_gap, tuned.most_loss) * length(model);
  const int most = tuned.rows / thickness(model);
  return static_cast<int>(std::clamp<double>(affordable, 1, most));
}

GridProblem FoldedSearch::shape_of(const GridProblem& model, int pieces) {
  return {(length(model) + pieces - 1) / pieces,
          thickness(model) * pieces,
          model.labels,
          {},
          model.smoothness};
}

FoldedSearch::FoldedSearch(const GridProblem& model, GridOptions options, int pieces)
    : whole_(model) {
  const GridProblem shape = shape_of(model, pieces);
  stack_ = {shape.width, shape.height, shape.labels, {}, shape.smoothness};
  stack_.costs =
      std::visit([&](auto costs) -> Numbers { return folded(costs, model.labels); }, model.costs);
  stack_.edge_weights = std::visit([&](auto weights) -> Numbers { return folded_edges(weights); },
                                   model.edge_weights);
  stack_.offsets = folded(model.offsets, 1);
  if (options.memory_limit) {
    *options.memory_limit -=
        std::min(*options.memory_limit, bytes_of(stack_.costs) + bytes_of(stack_.edge_weights));
  }
  solver_.emplace(stack_, options);
}

std::optional<StopReason> FoldedSearch::run(Monitor& monitor, GridSolution& best) {
  std::optional<StopReason> stop;
  SolveOptions options = nested_in(monitor, stop);
  options.relative_gap = monitor.options().relative_gap / 2;
  options.acceptable_gap = monitor.options().acceptable_gap;
  const GridSolution& found = solver_->run(options);
  monitor.offer_bound(found.summary.lower_bound);
  GridLabeling labeling = unfolded(found.labeling, 1);
  if (monitor.offer_energy(energy(whole_, labeling))) {
    best = {.labeling = std::move(labeling), .margin = unfolded(found.margin, 1)};
  }
  if (monitor.gap_reached()) return StopReason::gap;
  if (stop) return stop;
  // A gap that the pieces themselves leave is no fault of the cuts.
  const double cuts = monitor.summary().energy - found.summary.energy;
  const bool cuts_matter = cuts > std::max(monitor.in_energy(options.relative_gap),
                                           found.summary.energy - found.summary.lower_bound);
  return cuts_matter ? std::nullopt : std::optional(StopReason::stalled);
}

/// In a tall grid the stack's columns are the rows, whose share is the opposite.
DualState FoldedSearch::dual_state() {
  DualState dual = solver_->dual_state();
  dual.shares = unfolded(dual.shares, dual.labels);
  dual.first_labels = unfolded(dual.first_labels, 1);
  if (is_tall(whole_)) std::ranges::transform(dual.shares, dual.shares.begin(), std::negate());
  return dual;
}

/// Calls `task(pixel of the whole, pixel of the stack, place along the length, place across)`.
template <class Task>
void FoldedSearch::for_each_pixel(const Task& task) const {
  const std::size_t step_along = is_tall(whole_) ? whole_.width : 1;
  const std::size_t step_across = is_tall(whole_) ? 1 : whole_.width;
  tbb::parallel_for(0, stack_.height, [&](int y) {
    const int across = y % thickness(whole_);
    const int first = y / thickness(whole_) * stack_.width;
    for (int along = first; along < std::min(first + stack_.width, length(whole_)); ++along) {
      task(along * step_along + across * step_across,
           static_cast<std::size_t>(y) * stack_.width + (along - first), along, across);
    }
  });
}

template <class T>
Buffer<T> FoldedSearch::folded(std::span<const T> whole, std::size_t depth) const {
  if (whole.empty()) return {};
  Buffer<T> stack(stack_.pixels() * depth, 0);
  for_each_pixel([&](std::size_t from, std::size_t to, int, int) {
    std::copy_n(&whole[from * depth], depth, &stack[to * depth]);
  });
  return stack;
}

template <class T>
Buffer<T> FoldedSearch::unfolded(const Buffer<T>& folded, std::size_t depth) const {
  if (folded.empty()) return {};
  Buffer<T> whole(whole_.pixels() * depth);
  for_each_pixel([&](std::size_t to, std::size_t from, int, int) {
    std::copy_n(&folded[from * depth], depth, &whole[to * depth]);
  });
  return whole;
}

template <class T>
Buffer<T> FoldedSearch::folded_edges(std::span<const T> weights) const {
  const std::size_t first_along = is_tall(whole_) ? whole_.pixels() : 0;
  const std::size_t first_across = whole_.pixels() - first_along;
  const auto weight = [&](std::size_t edge) { return weights.empty() ? T{1} : weights[edge]; };
  Buffer<T> stack(2 * stack_.pixels(), 0);
  for_each_pixel([&](std::size_t from, std::size_t to, int along, int across) {
    if (along + 1 < length(whole_)) stack[to] = weight(first_along + from);
    if (across + 1 < thickness(whole_)) stack[stack_.pixels() + to] = weight(first_across + from);
  });
  return stack;
}

}  // namespace normprod::grid
