#include <normprod/model/grid_mrf.h>

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <normprod/core/require.h>

#include <normprod/core/errors.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

namespace normprod {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The first index below `count` that is faulty, or `count`.
template <class Predicate>
std::size_t first_fault(std::size_t count, Predicate faulty) {
  constexpr std::size_t chunk = 4096;
  std::vector<std::size_t> firsts(count / chunk + 1, count);
  tbb::parallel_for(std::size_t{0}, firsts.size(), [&](std::size_t part) {
    const std::size_t end = std::min(count, (part + 1) * chunk);
    std::size_t index = part * chunk;
    while (index < end && !faulty(index)) ++index;
    if (index < end) firsts[part] = index;
  });
  return *std::min_element(firsts.begin(), firsts.end());
}

std::string place(const GridProblem& model, std::size_t pixel) {
  return fmt::format("row {}, column {}", pixel / model.width, pixel % model.width);
}

template <class T>
void validate_costs(const GridProblem& model, std::span<const T> costs) {
  const auto forbids = [](T cost) { return cost == infinity; };
  const auto usable = [](T cost) {
    return (cost == infinity) | (std::abs(cost) <= GridMrf::max_magnitude);
  };
  const auto row = [&](std::size_t pixel) {
    return costs.subspan(pixel * model.labels, model.labels);
  };
  const std::size_t pixel = first_fault(model.pixels(), [&](std::size_t at) {
    return std::ranges::count_if(row(at), usable) < model.labels ||
           std::ranges::all_of(row(at), forbids);
  });
  if (pixel == model.pixels()) return;
  const auto costs_there = row(pixel);
  if (const auto cost = std::ranges::find_if_not(costs_there, usable); cost != costs_there.end()) {
    throw InvalidInput(
        "costs",
        fmt::format("a cost at {} is {}; costs must be numbers within ±{}, or infinity to "
                    "forbid a label",
                    place(model, pixel), std::isnan(*cost) ? "NaN" : fmt::format("{}", *cost),
                    GridMrf::max_magnitude));
  }
  throw InvalidInput(
      "costs",
      fmt::format("every cost at {} is infinite, so the model is infeasible", place(model, pixel)));
}

template <class T>
void validate_edge_weights(const GridProblem& model, std::span<const T> weights) {
  const std::size_t pixels = model.pixels();
  const auto used = [&](std::size_t edge) {
    return edge < pixels ? (edge + 1) % model.width != 0 : edge + model.width < 2 * pixels;
  };
  const std::size_t edge = first_fault(weights.size(), [&](std::size_t at) {
    return !(weights[at] >= 0 && weights[at] <= GridMrf::max_magnitude) && used(at);
  });
  if (edge == weights.size()) return;
  throw InvalidInput(
      "edge-weights",
      fmt::format("the edge weight at {} is {}; weights must be finite and not negative",
                  place(model, edge % pixels), weights[edge]));
}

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
  require(model.labels > 0 && model.labels <= GridMrf::max_labels,
          "a grid takes 1 to {} labels, not {}", GridMrf::max_labels, model.labels);
  require(count_of(model.costs) == model.pixels() * model.labels,
          "the costs' size must be height × width × labels");
  require(count_of(model.edge_weights) == 0 || count_of(model.edge_weights) == 2 * model.pixels(),
          "the edge weights' size must be 2 × height × width");
  require(model.offsets.empty() || model.offsets.size() == model.pixels(),
          "the offsets' size must be height × width");
  require(model.smoothness.weight >= 0 && model.smoothness.weight <= GridMrf::max_magnitude,
          "the smoothness weight must be finite and not negative");
  require(model.smoothness.truncation >= 0, "the truncation must not be negative");

  int wild_offsets = 0;
  for (const int offset : model.offsets) {
    wild_offsets |= (offset < -GridMrf::max_offset) | (offset > GridMrf::max_offset);
  }
  require(wild_offsets == 0, "offsets must lie within ±{}", GridMrf::max_offset);

  std::visit(
      [&]<class T>(std::span<const T> costs) {
        if constexpr (std::is_floating_point_v<T>) validate_costs(model, costs);
      },
      model.costs);
  std::visit(
      [&]<class T>(std::span<const T> weights) {
        if constexpr (std::is_floating_point_v<T>) validate_edge_weights(model, weights);
      },
      model.edge_weights);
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
