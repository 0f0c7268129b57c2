#include <normprod/render/comparison.h>

#include "conclusion.h"
#include "figures.h"
#include "table.h"

#include <fmt/format.h>

#include <algorithm>

namespace normprod {
namespace {

std::string_view why_it_stopped(StopReason reason) {
  switch (reason) {
    case StopReason::gap:
      return "Reached the gap";
    case StopReason::converged:
      return "Converged";
    case StopReason::stalled:
      return "Stopped improving";
    case StopReason::iterations:
      return "Reached the iteration limit";
    case StopReason::time:
      return "Reached the time limit";
    case StopReason::interrupted:
      return "Interrupted";
  }
  return {};
}

std::string findings(std::span<const Report> runs) {
  std::string text;
  for (const std::string& finding : common_findings(runs)) text += finding + '\n';
  return text;
}

}  // namespace

std::string text_summary(const Report& report) {
  const Summary& summary = report.summary;
  std::string text = findings({&report, 1});
  const std::optional<double> soft_gap = summary.free_energy_gap();
  if (soft_gap) {
    text += fmt::format("Free energy {}, lower bound {}, gap {}\n",
                        format_energy(summary.free_energy.value_or(0)),
                        format_bound(summary.free_energy_bound.value_or(0)), format_gap(*soft_gap));
  }
  text +=
      fmt::format("{} {}, lower bound {}, gap {}\n",
                  soft_gap ? "The labels alone: energy" : "Energy", format_energy(summary.energy),
                  format_bound(summary.lower_bound), format_gap(summary.relative_gap()));
  if (summary.expected_energy && summary.residual) {
    text += fmt::format("At ε = {:g}: expected energy {}, residual {:.2g}\n", summary.epsilon,
                        format_energy(*summary.expected_energy), *summary.residual);
  }
  text += fmt::format("{} after {} iteration{}; {} in all\n", why_it_stopped(summary.stop_reason),
                      summary.iterations, summary.iterations == 1 ? "" : "s",
                      format_seconds(report.seconds.total));
  std::vector<std::string> errors;
  errors.reserve(report.errors.size());
  for (const ErrorFigure& error : report.errors) {
    errors.push_back(error.label + ' ' + format_error(error));
  }
  if (!errors.empty()) text += fmt::format("Against the truth: {}\n", fmt::join(errors, ", "));
  return text;
}

std::string text_table(std::span<const Report> runs, const std::optional<DefaultResult>& beside) {
  const std::vector<TableColumn> table = comparison_table(runs, beside);
  std::vector<std::string> lines(table.front().cells.size() + 1);
  bool any_best = false;
  for (const TableColumn& column : table) {
    std::size_t width = column.heading.size();
    for (const std::string& cell : column.cells) width = std::max(width, cell.size());
    const auto cell = [&](const std::string& text, bool best) {
      if (&column == &table.front()) return fmt::format("{:<{}}", text, width);
      return fmt::format(" {:>{}}{}", text, width, best ? '*' : ' ');
    };
    lines[0] += cell(column.heading, false);
    for (std::size_t row = 0; row < column.cells.size(); ++row) {
      lines[row + 1] += cell(column.cells[row], column.best[row]);
      any_best |= column.best[row];
    }
  }
  std::string text = findings(runs);
  for (const std::string& line : lines)
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  if (any_best) text += "* the best in its column\n";
  const Conclusion conclusion = conclude(runs, beside);
  for (const std::string& paragraph : {conclusion.verdict, conclusion.about_model}) {
    if (!paragraph.empty()) text += paragraph + '\n';
  }
  return text;
}

}  // namespace normprod
