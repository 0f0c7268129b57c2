#pragma once

#include <normprod/render/comparison.h>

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
std::string format_percent(double percent);
std::string format_error(const ErrorFigure& error);

/// Lower is better.
double score_of(const ErrorFigure& error);

/// "ε = 0.1", with the entropy if the runs differ in it.
std::string setting_label(const Report& run, std::span<const Report> runs);

inline const std::string default_label = "default model";

/// Those that all the runs share.
std::vector<std::string> common_findings(std::span<const Report> runs);

/// One of the results that stand side by side.
struct Shown {
  std::string label;
  /// Its error, if there is a truth, and the gap of the problem that it solved.
  std::vector<std::string> figures;
  const Pictures* pictures = nullptr;
};

/// Each run's, and then the default result's.
std::vector<Shown> results_to_show(std::span<const Report> runs, std::span<const Pictures> pictures,
                                   const std::optional<DefaultResult>& beside);

/// Round numbers between two ends, about `count` of them.
std::vector<double> round_ticks(double low, double high, int count);
/// With enough digits to tell ticks apart.
std::string format_tick(double tick);

}  // namespace normprod
