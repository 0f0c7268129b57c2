#pragma once

#include <normprod/render/report.h>

#include <span>
#include <string>
#include <vector>

/// How figures read, the same on the terminal, on the page and on the sheet.
namespace normprod {

/// With digits in groups: "1,234,567.5".
std::string format_energy(double energy);
/// Rounded down, so that it is still a bound.
std::string format_bound(double lower_bound);
/// In percent, rounded up.
std::string format_gap(double relative_gap);
std::string format_seconds(double seconds);
std::string format_error(const ErrorFigure& error);

/// "ε = 0.1", with the entropy if the runs differ in it.
std::string setting_label(const Report& run, std::span<const Report> runs);

struct TableColumn {
  std::string heading;
  std::vector<std::string> cells;
  /// Which cells hold the best value; none where all agree, or where no value is better.
  std::vector<bool> best;
};

/// One row for each run. The first column names the setting.
std::vector<TableColumn> comparison_table(std::span<const Report> runs);

/// Round numbers between two ends, about `count` of them.
std::vector<double> round_ticks(double low, double high, int count);
/// With enough digits to tell ticks apart.
std::string format_tick(double tick);

}  // namespace normprod
