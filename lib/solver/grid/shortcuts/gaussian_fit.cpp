// With real labels the optimum solves a linear system, (columns + rows + K) x = b. Like the solver
// proper, Peaceman and Rachford's method alternates between all columns and all rows, and solves
// each chain exactly.

#include "grid/shortcuts/gaussian_fit.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "grid/engine/scaling.h"

namespace normprod::grid {
namespace {

/// cost(l) − cost(0) = curvature × l² / 2 − pull × l.
struct Parabola {
  double curvature = 0;
  double pull = 0;
};

/// Through the costs at three labels, `reach` apart, around `centre`. It is made steep enough to
/// move the label by about that much at most.
Parabola fit(const GridProblem& model, std::size_t pixel, int centre, int reach) {
  const int middle = std::clamp(centre, reach, model.labels - 1 - reach);
  const auto cost = [&](int steps) { return model.cost(pixel, middle + steps * reach); };
  const double slope = (cost(1) - cost(-1)) / (2 * reach);
  const double bend = (cost(-1) - 2 * cost(0) + cost(1)) / (reach * reach);
  const double own_slope = slope + bend * (centre - middle);
  const double curvature = std::max(bend, std::abs(own_slope) / (2 * reach));
  if (!(curvature > 0) || !std::isfinite(curvature + own_slope)) return {};
  return {curvature, curvature * centre - own_slope};
}

/// Chains to a task.
constexpr int block = 64;

/// One direction's half of the system. Arrays are [position along the chains][chain].
struct Chains {
  Chains(int chain_count, int chain_length)
      : count(chain_count),
        length(chain_length),
        // Lines a power of two apart would share few cache sets.
        pitch((chain_count + 15) / 16 * 16 | 16),
        links(size() + pitch),
        curvatures(size()),
        pulls(size()),
        right_side(size()),
        ratios(size()),
        labels(size()) {
    std::fill_n(links.begin(), count, 0);
  }

  std::size_t size() const { return pitch * length; }
  std::size_t at(int position, int chain) const { return position * pitch + chain; }

  /// Solves (links' Laplacian + curvatures / 2 + shift) labels = right_side, for some chains.
  void solve(int first, int end, float shift) {
    const float zeros[block] = {};
    const float* ratio_before = zeros;
    const float* label_before = zeros;
    for (int i = 0; i < length; ++i) {
      const std::size_t line = at(i, first);
      const float* before = &links[line];
      const float* after = &links[line + pitch];
      const float* curvature = &curvatures[line];
      const float* right = &right_side[line];
      float* ratio = &ratios[line];
      float* label = &labels[line];
#pragma omp simd
      for (int k = 0; k < end - first; ++k) {
        const float inverse =
            1 / (curvature[k] / 2 + shift + before[k] * (1 - ratio_before[k]) + after[k]);
        ratio[k] = after[k] * inverse;
        label[k] = (right[k] + before[k] * label_before[k]) * inverse;
      }
      ratio_before = ratio;
      label_before = label;
    }
    for (int i = length - 2; i >= 0; --i) {
      const float* ratio = &ratios[at(i, first)];
      const float* label_after = &labels[at(i + 1, first)];
      float* label = &labels[at(i, first)];
#pragma omp simd
      for (int k = 0; k < end - first; ++k) label[k] += ratio[k] * label_after[k];
    }
  }

  int count;
  int length;
  std::size_t pitch;
  /// Twice the weight of the edge that leads to each position, and a last line of zeros.
  Buffer<float> links;
  Buffer<float> curvatures;
  Buffer<float> pulls;
  Buffer<float> right_side;
  Buffer<float> ratios;
  Buffer<float> labels;
};

/// Each shift damps the errors of one wavelength. These go from a pixel to the whole grid and back.
std::vector<float> shift_cycle(int side) {
  const double lowest = 100.0 / side / side;
  std::vector<float> down{4};
  while (down.back() > lowest) down.push_back(down.back() / 4.5F);
  std::vector<float> cycle = down;
  cycle.insert(cycle.end(), down.rbegin() + 1, down.rend());
  return cycle;
}

/// Solves the chains of `own`, and sets the right side of `other` for its next shift.
void half_step(Chains& own, float shift, Chains& other, float next_shift) {
  tbb::parallel_for(0, own.count, block, [&](int first) {
    const int end = std::min(first + block, own.count);
    own.solve(first, end, shift);
    for (int i = 0; i < own.length; ++i) {
      float next[block];
      const std::size_t line = own.at(i, first);
      for (int k = 0; k < end - first; ++k) {
        next[k] = own.pulls[line + k] - own.right_side[line + k] +
                  (shift + next_shift) * own.labels[line + k];
      }
      for (int k = 0; k < end - first; ++k) other.right_side[other.at(first + k, i)] = next[k];
    }
  });
}

GaussianOptimum solve_around(const GridProblem& model, double typical_weight,
                             const GridLabeling& centres, int reach) {
  const std::vector<float> shifts = shift_cycle(std::max(model.width, model.height));
  Chains columns(model.width, model.height);
  Chains rows(model.height, model.width);
  const auto link = [&](std::size_t edge) {
    return static_cast<float>(2 * model.edge_weight(edge) * model.smoothness.weight /
                              typical_weight);
  };
  tbb::parallel_for(0, model.height, [&](int y) {
    for (int x = 0; x < model.width; ++x) {
      const std::size_t pixel = static_cast<std::size_t>(y) * model.width + x;
      const std::size_t upright = columns.at(y, x);
      const std::size_t turned = rows.at(x, y);
      const Parabola parabola = fit(model, pixel, centres[pixel], reach);
      const auto curvature = static_cast<float>(parabola.curvature / typical_weight);
      const auto pull = static_cast<float>(parabola.pull / typical_weight);
      columns.curvatures[upright] = rows.curvatures[turned] = curvature;
      columns.pulls[upright] = rows.pulls[turned] = pull;
      columns.links[columns.at(y + 1, x)] = y + 1 < model.height ? link(model.pixels() + pixel) : 0;
      rows.links[rows.at(x + 1, y)] = x + 1 < model.width ? link(pixel) : 0;
      rows.right_side[turned] = pull / 2 + shifts.front() * static_cast<float>(centres[pixel]);
    }
  });

  for (std::size_t k = 0; k < shifts.size(); ++k) {
    half_step(rows, shifts[k], columns, shifts[k]);
    half_step(columns, shifts[k], rows, shifts[std::min(k + 1, shifts.size() - 1)]);
  }

  GaussianOptimum optimum{GridLabeling(model.pixels()), Buffer<double>(model.pixels())};
  tbb::parallel_for(0, model.height, [&](int y) {
    for (int x = 0; x < model.width; ++x) {
      const std::size_t pixel = static_cast<std::size_t>(y) * model.width + x;
      const std::size_t k = columns.at(y, x);
      const float label = columns.labels[k];
      const float tilt = columns.pulls[k] / 2 + shifts.back() * label - columns.right_side[k];
      const bool sound = std::abs(tilt) < 1e20F;  // Weights of extreme range can overflow.
      optimum.tilts[pixel] = sound ? typical_weight * tilt : 0;
      optimum.labels[pixel] =
          sound ? static_cast<int>(std::clamp(label + 0.5F, 0.0F, model.labels - 1.0F)) : 0;
    }
  });
  return optimum;
}

/// True if, at nearly all of some pixels, the first and widest fit has the costs' slope at the
/// label found.
bool fit_holds(const GridProblem& model, const GridLabeling& labels, int reach) {
  const std::vector<double> misfits = sample_evenly(model.pixels(), [&](std::size_t pixel) {
    const Parabola wide = fit(model, pixel, reach, reach);
    const int label = std::clamp(labels[pixel], 1, model.labels - 2);
    const double slope = (model.cost(pixel, label + 1) - model.cost(pixel, label - 1)) / 2;
    return !(std::abs(wide.curvature * label - wide.pull - slope) <= wide.curvature);
  });
  return std::ranges::count(misfits, 1) <= std::ssize(misfits) / 20;
}

}  // namespace

GaussianOptimum solve_gaussian_fit(const GridProblem& model, double typical_weight) {
  int reach = (model.labels - 1) / 2;
  GaussianOptimum optimum =
      solve_around(model, typical_weight, GridLabeling(model.pixels(), reach), reach);
  if (fit_holds(model, optimum.labels, reach)) return optimum;
  while ((reach /= 2) > 0) optimum = solve_around(model, typical_weight, optimum.labels, reach);
  return optimum;
}

}  // namespace normprod::grid
