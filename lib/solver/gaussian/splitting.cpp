#include "gaussian/splitting.h"

#include <normprod/core/require.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gaussian/splitting.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "grid/layout/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace normprod::gaussian::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using grid::HWY_NAMESPACE::all;
using grid::HWY_NAMESPACE::transpose;
using V = grid::HWY_NAMESPACE::Vector<float>;
constexpr int lanes = grid::HWY_NAMESPACE::lane_count<V>;
constexpr hn::DFromV<V> tag;

/// Below 1, errors that alternate from pixel to pixel die out as fast as smooth ones.
constexpr float relaxation = 0.87F;
/// A pixel without data is still held by those around it, as if by this share of its edges' weight.
constexpr float hold = 0.03F;

V* strip_of(Buffer<float>& array, const Chains& chains, int strip) {
  return reinterpret_cast<V*>(array.data()) + static_cast<std::size_t>(strip) * chains.length;
}

/// A part of a height × width array. Around it lie zeros.
struct Window {
  const float* numbers;
  std::ptrdiff_t pitch;
  int width;
  int height;

  HWY_INLINE V load(int y, int x) const {
    if (y < 0 || y >= height) return hn::Zero(tag);
    if (x >= 0 && x + lanes <= width) return hn::LoadU(tag, numbers + y * pitch + x);
    float part[lanes] = {};
    for (int k = std::max(-x, 0); k < width - x && k < lanes; ++k) {
      part[k] = numbers[y * pitch + x + k];
    }
    return hn::LoadU(tag, part);
  }
};

/// Puts one square of pixels into both directions' arrays, with the matrix's diagonal in place of
/// the pivots and the edges' weights in place of the ratios. False if a number is out of range.
bool load_square(const GaussianProblem& problem, int top, int left, Chains& rows, Chains& columns) {
  const int width = problem.width;
  const int height = problem.height;
  const std::size_t down = problem.pixels();
  const Window precisions{problem.precisions.data(), width, width, height};
  const Window targets{problem.targets.data(), width, width, problem.targets.empty() ? 0 : height};
  const Window weights[]{{problem.edge_weights.data(), width, width - 1, height},
                         {&problem.edge_weights[down], width, width, height - 1}};
  const Window steps[]{{problem.steps.data(), width, width - 1, height},
                       {&problem.steps[down], width, width, height - 1}};
  const auto square = [&](Buffer<float>& array) {
    return strip_of(array, columns, left / lanes) + top;
  };
  const V most = all<V>(GaussianProblem::max_magnitude);
  const V least = all<V>(1 / GaussianProblem::max_magnitude);
  const V half = all<V>(0.5);

  auto sound = hn::FirstN(tag, lanes);
  V across[lanes];
  V start[lanes];
  for (int k = 0; k < lanes; ++k) {
    const int y = top + k;
    const auto inside = hn::FirstN(tag, y < height ? std::min(width - left, lanes) : 0);
    const V precision = hn::IfThenElse(inside, precisions.load(y, left), half);
    const V target = targets.load(y, left);
    sound = hn::And(sound, hn::And(precision >= least, precision <= most));
    sound = hn::And(sound, hn::Abs(target) <= most);
    V pull = precision * target;
    V around = hn::Zero(tag);
    for (int way = 0; way < 2; ++way) {
      const V before = weights[way].load(y - way, left - 1 + way);
      const V after = weights[way].load(y, left);
      const V step = steps[way].load(y, left);
      sound = hn::And(sound, hn::And(after >= hn::Zero(tag), after <= most));
      sound = hn::And(sound, hn::Abs(step) <= most);
      pull += before * steps[way].load(y - way, left - 1 + way) - after * step;
      around += before + after;
    }
    across[k] = weights[0].load(y, left);
    square(columns.ratios)[k] = weights[1].load(y, left);
    // The geometric mean of the matrix's least and greatest eigenvalue around here.
    const V stiffness = hn::Sqrt((precision + all<V>(hold / 4) * around) * (precision + around));
    square(columns.inverse_pivots)[k] = half * precision + stiffness;
    square(columns.stiffness)[k] = stiffness;
    square(columns.pulls)[k] = pull;
    start[k] = half * pull + stiffness * target;
  }

  const auto turn = [&](const V* from, Buffer<float>& array) {
    V* to = strip_of(array, rows, top / lanes) + left;
    transpose<V>([&](int k) { return from[k]; }, [&](int k, V column) { to[k] = column; });
  };
  turn(across, rows.ratios);
  turn(start, rows.right_side);
  turn(square(columns.inverse_pivots), rows.inverse_pivots);
  turn(square(columns.stiffness), rows.stiffness);
  turn(square(columns.pulls), rows.pulls);
  return hn::AllTrue(tag, sound);
}

void factorise(Chains& chains, int strip) {
  V* ratios = strip_of(chains.ratios, chains, strip);
  V* pivots = strip_of(chains.inverse_pivots, chains, strip);
  V message = hn::Zero(tag);
  for (int i = 0; i < chains.length; ++i) {
    const V curvature = pivots[i] + message;
    pivots[i] = all<V>(1) / (curvature + ratios[i]);
    ratios[i] *= pivots[i];
    message = ratios[i] * curvature;
  }
}

Chains make_chains(int count, int length) {
  Chains chains{(count + lanes - 1) / lanes, (length + lanes - 1) / lanes * lanes};
  for (Buffer<float>* array : {&chains.ratios, &chains.inverse_pivots, &chains.stiffness,
                               &chains.pulls, &chains.right_side}) {
    array->resize(static_cast<std::size_t>(chains.strips) * chains.length * lanes);
  }
  return chains;
}

bool load_problem(const GaussianProblem& problem, Chains& rows, Chains& columns) {
  rows = make_chains(problem.height, problem.width);
  columns = make_chains(problem.width, problem.height);
  std::atomic<bool> sound = true;
  tbb::parallel_for(0, rows.strips, [&](int strip) {
    for (int left = 0; left < rows.length; left += lanes) {
      if (!load_square(problem, strip * lanes, left, rows, columns)) sound = false;
    }
    factorise(rows, strip);
  });
  tbb::parallel_for(0, columns.strips, [&](int strip) { factorise(columns, strip); });
  return sound;
}

/// Where a pass writes its labels, if anywhere.
struct Labels {
  float* numbers;
  int width;
  int height;

  HWY_INLINE void store(V labels, int y, int x) const {
    if (y >= height) return;
    float* to = numbers + static_cast<std::size_t>(y) * width + x;
    if (x + lanes <= width) return hn::StoreU(labels, tag, to);
    std::copy_n(grid::HWY_NAMESPACE::numbers(&labels), width - x, to);
  }
};

/// Solves one strip of `own` into `x`, and sends its messages to `other`.
template <bool along_rows>
void pass_strip(Chains& own, int strip, V* HWY_RESTRICT x, Chains& other, const Labels& labels) {
  const V* ratios = strip_of(own.ratios, own, strip);
  const V* inverse_pivots = strip_of(own.inverse_pivots, own, strip);
  const V* stiffness = strip_of(own.stiffness, own, strip);
  const V* pulls = strip_of(own.pulls, own, strip);
  const V* right_side = strip_of(own.right_side, own, strip);

  V carried = x[0] = right_side[0];
  for (int i = 1; i < own.length; ++i) {
    x[i] = carried = hn::MulAdd(ratios[i - 1], carried, right_side[i]);
  }
  for (int first = own.length - lanes; first >= 0; first -= lanes) {
    V messages[lanes];
    for (int i = first + lanes - 1; i >= first; --i) {
      x[i] = carried = hn::MulAdd(ratios[i], carried, inverse_pivots[i] * x[i]);
      messages[i - first] = hn::MulAdd(stiffness[i], carried + carried, pulls[i] - right_side[i]);
    }
    V* sent = strip_of(other.right_side, other, first / lanes) + std::ptrdiff_t{strip} * lanes;
    transpose<V>([&](int k) { return messages[k]; },
                 [&](int k, V message) {
                   sent[k] = along_rows
                                 ? message
                                 : hn::MulAdd(all<V>(relaxation), message - sent[k], sent[k]);
                 });
    if (labels.numbers == nullptr) continue;
    if constexpr (along_rows) {
      transpose<V>([&](int k) { return x[first + k]; },
                   [&](int k, V row) { labels.store(row, strip * lanes + k, first); });
    } else {
      for (int y = first; y < first + lanes; ++y) labels.store(x[y], y, strip * lanes);
    }
  }
}

template <bool along_rows>
void pass(Chains& own, Chains& other, const Labels& labels) {
  tbb::parallel_for(tbb::blocked_range(0, own.strips), [&](tbb::blocked_range<int> strips) {
    Buffer<float> x(static_cast<std::size_t>(own.length) * lanes);
    for (int strip = strips.begin(); strip < strips.end(); ++strip) {
      pass_strip<along_rows>(own, strip, reinterpret_cast<V*>(x.data()), other, labels);
    }
  });
}

void sweep_once(Chains& rows, Chains& columns, int width, int height, Optima* optima) {
  pass<true>(rows, columns, {optima != nullptr ? optima->of_rows.data() : nullptr, width, height});
  pass<false>(columns, rows,
              {optima != nullptr ? optima->of_columns.data() : nullptr, width, height});
}

}  // namespace
}  // namespace normprod::gaussian::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace normprod::gaussian {

HWY_EXPORT(load_problem);
HWY_EXPORT(sweep_once);

Splitting::Splitting(const GaussianProblem& problem)
    : width_(problem.width), height_(problem.height) {
  require(HWY_DYNAMIC_DISPATCH(load_problem)(problem, rows_, columns_),
          "precisions must be from 1e-9 to 1e9, edge weights from 0 to 1e9, and targets and steps "
          "within ±1e9");
}

void Splitting::sweep(int count, Optima& optima) {
  for (int k = 1; k <= count; ++k) {
    HWY_DYNAMIC_DISPATCH(sweep_once)
    (rows_, columns_, width_, height_, k == count ? &optima : nullptr);
  }
}

}  // namespace normprod::gaussian
#endif
