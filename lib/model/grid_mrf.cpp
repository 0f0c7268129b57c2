#include <normprod/model/grid_mrf.h>

#include <tbb/parallel_for.h>

#include <normprod/core/require.h>
#include <normprod/model/pairwise_mrf.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace normprod {
namespace {

/// Σ weight(k) × min(|a(k) − b(k)|^exponent, truncation), in a form that compilers vectorise.
template <class Weights>
double edge_sum(const Smoothness& smoothness, const std::int32_t* a, const std::int32_t* b,
                int count, Weights weight) {
  const double cap = smoothness.penalty == Penalty::potts ? 1 : smoothness.truncation;
  const double linear = smoothness.penalty == Penalty::quadratic ? 0 : 1;
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int k = 0; k < count; ++k) {
    const double distance = std::abs(static_cast<double>(a[k]) - b[k]);
    const double penalty = distance * (linear + (1 - linear) * distance);
    sum += weight(k) * (penalty < cap ? penalty : cap);
  }
  return sum;
}

template <class T>
double row_smoothness(const GridProblem& model, std::span<const T> weights, const std::int32_t* row,
                      int y) {
  const auto sum = [&](std::size_t first_edge, int step, int count) {
    if (weights.empty()) {
      return edge_sum(model.smoothness, row, row + step, count, [](int) { return 1.0; });
    }
    const T* weight = &weights[first_edge];
    return edge_sum(model.smoothness, row, row + step, count,
                    [=](int k) { return static_cast<double>(weight[k]); });
  };
  const std::size_t first = static_cast<std::size_t>(y) * model.width;
  const double down =
      y + 1 < model.height ? sum(model.pixels() + first, model.width, model.width) : 0;
  return model.smoothness.weight * (sum(first, 1, model.width - 1) + down);
}

template <class T>
double row_costs(const GridProblem& model, std::span<const T> costs, const std::int32_t* row,
                 int y) {
  const std::size_t first = static_cast<std::size_t>(y) * model.width;
  std::conditional_t<std::is_integral_v<T>, std::int64_t, double> sum = 0;
  for (int x = 0; x < model.width; ++x) {
    const std::int64_t index = std::int64_t{row[x]} - model.offset(first + x);
    require(index >= 0 && index < model.labels, "the pixel at row {}, column {} has no label {}", y,
            x, row[x]);
    sum += costs[(first + x) * model.labels + index];
  }
  return static_cast<double>(sum);
}

}  // namespace

NumbersView::NumbersView(const Numbers& numbers) {
  std::visit([this](const auto& buffer) { variant::operator=(std::span(buffer)); }, numbers);
}

std::size_t count_of(const NumbersView& numbers) {
  return std::visit([](const auto& buffer) { return buffer.size(); }, numbers);
}

std::size_t bytes_of(const NumbersView& numbers) {
  return std::visit([](auto span) { return span.size_bytes(); }, numbers);
}

double number_at(const NumbersView& numbers, std::size_t index) {
  return std::visit([&](const auto& buffer) -> double { return buffer[index]; }, numbers);
}

std::string_view name(Penalty penalty) {
  constexpr std::array names{"potts", "linear", "quadratic"};
  return names.at(static_cast<std::size_t>(penalty));
}

void validate(const GridProblem& model) {
  require(model.width > 0 && model.height > 0, "a grid needs at least one pixel");
  require(count_of(model.costs) == model.pixels() * model.labels,
          "the costs' size must be height × width × labels");
  require(count_of(model.edge_weights) == 0 || count_of(model.edge_weights) == 2 * model.pixels(),
          "the edge weights' size must be 2 × height × width");
  require(model.offsets.empty() || model.offsets.size() == model.pixels(),
          "the offsets' size must be height × width");

  int wild_offsets = 0;
  for (const int offset : model.offsets) {
    wild_offsets |= (offset < -GridMrf::max_offset) | (offset > GridMrf::max_offset);
  }
  require(wild_offsets == 0, "offsets must lie within ±{}", GridMrf::max_offset);

  validate(PairwiseProblem{Lattice{model.width, model.height}, model.labels, model.costs,
                           model.smoothness, model.edge_weights});
}

double energy(const GridProblem& model, std::span<const std::int32_t> labeling) {
  require(labeling.size() == model.pixels(), "a labeling's size must be height × width");
  std::vector<double> rows(model.height);
  tbb::parallel_for(0, model.height, [&](int y) {
    const std::int32_t* row = &labeling[static_cast<std::size_t>(y) * model.width];
    const auto costs = [&](const auto& all) { return row_costs(model, all, row, y); };
    const auto edges = [&](const auto& all) { return row_smoothness(model, all, row, y); };
    rows[y] = std::visit(costs, model.costs) + std::visit(edges, model.edge_weights);
  });
  return static_cast<double>(std::accumulate(rows.begin(), rows.end(), 0.0L));
}

}  // namespace normprod
