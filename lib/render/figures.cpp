#include "figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace normprod {
namespace {

std::string with_grouped_digits(std::string number) {
  const int first = number.starts_with('-') ? 1 : 0;
  const auto end = static_cast<int>(std::min(number.find_first_of(".e"), number.size()));
  for (int at = end - 3; at > first; at -= 3) number.insert(at, 1, ',');
  return number;
}

/// `round` takes a number to a whole one.
double to_digits(double value, int digits, double (*round)(double)) {
  if (!std::isnormal(value)) return value;
  const double scale = std::pow(10, digits - 1 - std::floor(std::log10(std::abs(value))));
  return std::isfinite(scale) ? round(value * scale) / scale : value;
}

std::string format_energy_rounded(double energy, double (*round)(double)) {
  const double size = std::abs(energy);
  if (size >= 1e5 && size < 1e15) return with_grouped_digits(fmt::format("{:.0f}", round(energy)));
  return with_grouped_digits(fmt::format("{:.7g}", to_digits(energy, 7, round)));
}

using Cell = std::function<std::string(const Report&)>;
/// Lower is better.
using Score = std::function<double(const Report&)>;

TableColumn column(std::span<const Report> runs, std::string heading, const Cell& cell,
                   const Score& score = {}) {
  TableColumn result{std::move(heading), {}, std::vector<bool>(runs.size())};
  for (const Report& run : runs) result.cells.push_back(cell(run));
  if (!score) return result;
  const std::string best = cell(*std::ranges::min_element(runs, {}, score));
  if (std::ranges::count(result.cells, best) == std::ssize(runs)) return result;
  for (std::size_t row = 0; row < runs.size(); ++row) result.best[row] = result.cells[row] == best;
  return result;
}

}  // namespace

std::string format_energy(double energy) { return format_energy_rounded(energy, std::round); }

std::string format_bound(double lower_bound) {
  return format_energy_rounded(lower_bound, std::floor);
}

std::string format_gap(double relative_gap) {
  if (!std::isfinite(relative_gap)) return "undefined";
  const double percent = 100 * relative_gap;
  if (percent >= 100) return fmt::format("{:.0f}%", std::ceil(percent));
  return fmt::format("{:.3g}%", to_digits(percent, percent < 1 ? 2 : 3, std::ceil));
}

std::string format_seconds(double seconds) {
  return fmt::format("{:.{}f} s", seconds, seconds < 0.1 ? 3 : seconds < 10 ? 2 : 1);
}

std::string format_error(const ErrorFigure& error) {
  const std::string_view space = error.unit.empty() || error.unit == "%" ? "" : " ";
  return fmt::format("{:.{}f}{}{}", error.value, error.unit.empty() ? 4 : 2, space, error.unit);
}

std::string setting_label(const Report& run, std::span<const Report> runs) {
  const bool one_entropy =
      std::ranges::count(runs, run.entropy, &Report::entropy) == std::ssize(runs);
  const std::string label = fmt::format("ε = {:g}", run.summary.epsilon);
  return one_entropy ? label : fmt::format("{}, {}", label, name(run.entropy));
}

std::vector<TableColumn> comparison_table(std::span<const Report> runs) {
  std::vector<TableColumn> table{
      column(runs, "setting", [&](auto& run) { return setting_label(run, runs); }),
      column(
          runs, "energy", [](auto& run) { return format_energy(run.summary.energy); },
          [](auto& run) { return run.summary.energy; }),
      column(
          runs, "lower bound", [](auto& run) { return format_bound(run.summary.lower_bound); },
          [](auto& run) { return -run.summary.lower_bound; }),
      column(
          runs, "gap", [](auto& run) { return format_gap(run.summary.relative_gap()); },
          [](auto& run) { return run.summary.relative_gap(); }),
      column(runs, "iterations", [](auto& run) { return std::to_string(run.summary.iterations); }),
      column(runs, "stop", [](auto& run) { return std::string(name(run.summary.stop_reason)); }),
      column(
          runs, "solver time", [](auto& run) { return format_seconds(run.summary.seconds); },
          [](auto& run) { return run.summary.seconds; }),
  };
  for (std::size_t k = 0; k < runs.front().errors.size(); ++k) {
    const ErrorFigure& first = runs.front().errors[k];
    const double sign = first.higher_is_better ? -1 : 1;
    table.push_back(column(
        runs, first.label, [&](auto& run) { return format_error(run.errors.at(k)); },
        [&](auto& run) { return sign * run.errors.at(k).value; }));
  }
  return table;
}

std::vector<std::string> warnings_of(std::span<const Report> runs) {
  std::vector<std::string> warnings;
  for (const Report& run : runs) {
    for (const std::string& warning : run.warnings) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
  }
  return warnings;
}

std::vector<double> round_ticks(double low, double high, int count) {
  const double rough = (high - low) / count;
  if (!(rough > 1e-14 * std::abs(low)) || !std::isnormal(rough)) return {low};
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double lead = rough / power;
  const double step = power * (lead < 1.5 ? 1 : lead < 3.5 ? 2 : lead < 7.5 ? 5 : 10);
  std::vector<double> ticks;
  for (auto k = std::llround(std::ceil(low / step - 1e-9)); k <= high / step + 1e-9; ++k) {
    ticks.push_back(static_cast<double>(k) * step);
  }
  return ticks;
}

std::string format_tick(double tick) { return with_grouped_digits(fmt::format("{:.10g}", tick)); }

}  // namespace normprod
