#include "figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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

std::vector<std::string> caption_figures(const Report& run) {
  std::vector<std::string> figures;
  if (!run.errors.empty()) {
    figures.push_back(run.errors.front().label + ' ' + format_error(run.errors.front()));
  }
  const std::optional<double> soft_gap = run.summary.free_energy_gap();
  const char* gap = soft_gap ? "free-energy gap" : run.summary.epsilon > 0 ? "labels' gap" : "gap";
  figures.push_back(
      fmt::format("{} {}", gap, format_gap(soft_gap.value_or(run.summary.relative_gap()))));
  return figures;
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

std::string format_percent(double percent) {
  return fmt::format("{:.{}f}%", percent, percent > 0 && percent < 1 ? 2 : 1);
}

double score_of(const ErrorFigure& error) {
  return error.higher_is_better ? -error.value : error.value;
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

std::vector<std::string> common_findings(std::span<const Report> runs) {
  std::vector<std::string> findings = runs.front().findings;
  for (const Report& run : runs) {
    std::erase_if(findings, [&](auto& own) { return std::ranges::count(run.findings, own) == 0; });
  }
  return findings;
}

std::vector<Shown> results_to_show(std::span<const Report> runs, std::span<const Pictures> pictures,
                                   const std::optional<DefaultResult>& beside) {
  std::vector<Shown> shown;
  for (std::size_t k = 0; k < runs.size(); ++k) {
    shown.push_back({setting_label(runs[k], runs), caption_figures(runs[k]), &pictures[k]});
  }
  if (beside && beside->pictures) {
    shown.push_back({default_label, caption_figures(beside->report), &*beside->pictures});
  }
  return shown;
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
