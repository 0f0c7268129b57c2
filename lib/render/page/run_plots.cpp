#include "page/run_plots.h"

#include "figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

namespace normprod {
namespace {

using Stroke = Plot::Stroke;

template <class Source>
struct Quantity {
  std::string label;
  std::function<double(const Source&)> of;
  Stroke stroke = Stroke::solid;
};

/// A trace repeats each residual until the next is measured, and lacks the run's last.
std::vector<TracePoint> trace_to_plot(const Summary& summary) {
  std::vector<TracePoint> trace = summary.trace;
  for (std::size_t k = 1; k < trace.size(); ++k) {
    if (summary.trace[k].residual == summary.trace[k - 1].residual) trace[k].residual.reset();
  }
  if (!trace.empty()) trace.back().residual = summary.residual;
  return trace;
}

/// Of the runs under one entropy: a colour for each, and a stroke for each quantity.
Plot over_time(Plot plot, std::span<const Report> runs, Entropy entropy,
               const std::vector<Quantity<TracePoint>>& quantities) {
  plot.x_label = "seconds in the solver";
  int colour = 0;
  for (const Report& run : runs) {
    if (run.entropy != entropy) continue;
    for (const auto& quantity : quantities) {
      plot.lines.push_back({{}, colour, quantity.stroke});
      for (const TracePoint& point : trace_to_plot(run.summary)) {
        plot.lines.back().points.push_back({point.seconds, quantity.of(point)});
      }
    }
    if (runs.size() > 1) plot.legend.push_back({setting_label(run, {&run, 1}), colour});
    ++colour;
  }
  if (colour < std::ssize(runs)) plot.title += fmt::format(", under {}", name(entropy));
  for (const auto& quantity : quantities) {
    if (quantities.size() > 1)
      plot.legend.push_back({quantity.label, runs.size() > 1 ? -1 : 0, quantity.stroke});
  }
  return plot;
}

/// A colour for each entropy, and a stroke for each quantity. ε runs from 0 over many powers of
/// ten, so its values stand at even steps.
Plot over_epsilon(Plot plot, std::span<const Report> runs,
                  const std::vector<Quantity<Report>>& quantities) {
  std::set<double> epsilons;
  std::map<Entropy, std::map<double, const Report*>> by_entropy;
  for (const Report& run : runs) {
    epsilons.insert(run.summary.epsilon);
    by_entropy[run.entropy][run.summary.epsilon] = &run;
  }
  if (epsilons.size() < 2) return plot;
  plot.x_label = "temperature ε";
  for (const double epsilon : epsilons) plot.steps.push_back(fmt::format("{:g}", epsilon));
  const bool several = by_entropy.size() > 1;
  for (const auto& [entropy, ladder] : by_entropy) {
    const int colour = several ? static_cast<int>(entropy) : -1;
    for (const auto& quantity : quantities) {
      plot.lines.push_back({{}, colour, quantity.stroke});
      for (const auto& [epsilon, run] : ladder) {
        const auto step = std::distance(epsilons.begin(), epsilons.find(epsilon));
        plot.lines.back().points.push_back({1.0 * step, quantity.of(*run)});
      }
    }
    if (several) plot.legend.push_back({std::string(name(entropy)), colour});
  }
  for (const auto& quantity : quantities) {
    if (quantities.size() > 1) plot.legend.push_back({quantity.label, -1, quantity.stroke});
  }
  return plot;
}

}  // namespace

std::vector<Plot> plots_over_time(std::span<const Report> runs) {
  const auto gap = [](auto& point) { return 100 * relative_gap(point.energy, point.lower_bound); };
  const auto residual = [](auto& point) { return point.residual.value_or(NAN); };
  std::set<Entropy> entropies;
  for (const Report& run : runs) entropies.insert(run.entropy);
  std::vector<Plot> plots;
  for (const Entropy entropy : entropies) {
    const auto add = [&](Plot plot, const std::vector<Quantity<TracePoint>>& quantities) {
      plots.push_back(over_time(std::move(plot), runs, entropy, quantities));
    };
    add({.title = "Energy and lower bound", .y_label = "energy"},
        {{"energy", &TracePoint::energy},
         {"lower bound", &TracePoint::lower_bound, Stroke::dashed}});
    add({.title = "Gap of the labels", .y_label = "gap (%)", .logarithmic = true}, {{"gap", gap}});
    add({.title = "Disagreement between beliefs", .y_label = "residual", .logarithmic = true},
        {{"residual", residual}});
  }
  return plots;
}

std::vector<Plot> plots_over_epsilon(std::span<const Report> runs) {
  double best_bound = runs.front().summary.lower_bound;
  for (const Report& run : runs) best_bound = std::max(best_bound, run.summary.lower_bound);
  const auto excess = [&](auto& run) {
    return run.summary.expected_energy.value_or(NAN) - best_bound;
  };
  std::vector<Plot> plots{
      over_epsilon(
          {.title = "Energy and bound against ε", .y_label = "energy"}, runs,
          {{"energy", [](auto& run) { return run.summary.energy; }},
           {"lower bound", [](auto& run) { return run.summary.lower_bound; }, Stroke::dashed}}),
      over_epsilon({.title = "What ε costs, and the most it can cost",
                    .y_label = "energy",
                    .logarithmic = true},
                   runs,
                   {{"expected energy − best bound", excess},
                    {"ε bound", [](auto& run) { return run.summary.epsilon_bound.value_or(NAN); },
                     Stroke::dotted}}),
  };
  if (runs.front().errors.empty()) return plots;
  const ErrorFigure& error = runs.front().errors.front();
  const std::string unit = error.unit.empty() ? "" : " (" + error.unit + ")";
  plots.push_back(
      over_epsilon({.title = "Error against ε", .y_label = error.label + unit}, runs,
                   {{error.label, [](auto& run) { return run.errors.front().value; }}}));
  return plots;
}

}  // namespace normprod
