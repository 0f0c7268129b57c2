#include "table.h"

#include "figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace normprod {
namespace {

const std::string no_figure = "-";

struct Figure {
  std::string heading;
  std::string meaning;
  /// Empty for a run that has no such figure.
  std::function<std::string(const Report&)> cell;
  /// Lower is better.
  std::function<double(const Report&)> score;
  /// It means the same for another model.
  bool across_models = false;
};

std::string log10_z_of(const Report& run) {
  const auto found = run.figures.find("log10_z");
  if (found == run.figures.end()) return "";
  const double value = std::get<double>(found->second);
  const bool is_bound = std::get<std::string>(run.figures.at("log10_z_kind")) == "upper bound";
  return is_bound ? fmt::format("≤ {:.4f}", std::ceil(value * 1e4) / 1e4)
                  : fmt::format("≈ {:.4f}", value);
}

std::vector<Figure> solver_figures(const Report& first) {
  return {
      {"energy",
       "What the model charges for a labeling, which gives each pixel or variable one value: for "
       "misfit to the data, and for neighbours that disagree. Less is better.",
       [](auto& run) { return format_energy(run.summary.energy); },
       [](auto& run) { return run.summary.energy; }},
      {"lower bound", "A proof that no labeling has less energy than this.",
       [](auto& run) { return format_bound(run.summary.lower_bound); },
       [](auto& run) { return -run.summary.lower_bound; }},
      {"gap",
       "How far the energy lies above the bound, and so the most that any solver could still gain. "
       "It is not the result's error: a model can be solved perfectly and still be wrong.",
       [](auto& run) {
         return run.summary.free_energy_gap() ? "" : format_gap(run.summary.relative_gap());
       },
       [](auto& run) { return run.summary.relative_gap(); }},
      {"free-energy gap",
       "The gap above ε = 0, where the solver minimises energy less ε times entropy. It too says "
       "how well the model was solved, not how right the result is.",
       [](const Report& run) {
         const std::optional<double> gap = run.summary.free_energy_gap();
         return gap ? format_gap(*gap) : "";
       }},
      {"log10 Z",
       "Z is the sum of exp(−energy / ε) over all labelings. ≤ marks a proven bound, and ≈ an "
       "estimate.",
       log10_z_of},
      {"changed",
       first.change ? fmt::format("How many {}, against the first setting.", first.change->words)
                    : "",
       [](auto& run) { return run.change ? format_percent(run.change->percent) : ""; }},
      {"iterations",
       "",
       [](auto& run) { return std::to_string(run.summary.iterations); },
       {},
       true},
      {"stop",
       "Why the solver stopped: at its goal (gap, converged), for lack of progress (stalled), or "
       "at a limit (iterations, time).",
       [](auto& run) { return std::string(name(run.summary.stop_reason)); },
       {},
       true},
      {"solver time", "", [](auto& run) { return format_seconds(run.summary.seconds); },
       [](auto& run) { return run.summary.seconds; }, true},
  };
}

void mark_the_best(TableColumn& column, const Figure& figure, std::span<const Report> runs) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < runs.size(); ++row) {
    if (column.cells[row] != no_figure) rows.push_back(row);
  }
  const std::string& best = column.cells[std::ranges::min(
      rows, {}, [&](std::size_t row) { return figure.score(runs[row]); })];
  const auto is_best = [&](std::size_t row) { return column.cells[row] == best; };
  if (std::ranges::all_of(rows, is_best)) return;
  for (const std::size_t row : rows) column.best[row] = is_best(row);
}

}  // namespace

std::vector<TableColumn> comparison_table(std::span<const Report> runs,
                                          const std::optional<DefaultResult>& beside) {
  const Report& first = runs.front();
  std::vector<Figure> figures = solver_figures(first);
  const auto label = [&](const Report& run) {
    return beside && &run == &beside->report ? default_label : setting_label(run, runs);
  };
  figures.insert(figures.begin(), {"setting", "", label, {}, true});
  for (std::size_t k = 0; k < first.errors.size(); ++k) {
    figures.push_back({first.errors[k].label, first.errors[k].meaning,
                       [k](auto& run) { return format_error(run.errors.at(k)); },
                       [k](auto& run) { return score_of(run.errors.at(k)); }, true});
  }

  std::vector<TableColumn> table;
  for (const Figure& figure : figures) {
    TableColumn column{figure.heading, figure.meaning};
    std::ranges::transform(runs, std::back_inserter(column.cells), figure.cell);
    if (std::ranges::all_of(column.cells, &std::string::empty)) continue;
    if (beside) column.cells.push_back(figure.across_models ? figure.cell(beside->report) : "");
    std::ranges::replace(column.cells, std::string(), no_figure);
    column.best.resize(column.cells.size());
    if (figure.score) mark_the_best(column, figure, runs);
    table.push_back(std::move(column));
  }
  return table;
}

}  // namespace normprod
