#pragma once

#include <normprod/solver/options.h>
#include <normprod/solver/summary.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace normprod {

using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>>;

/// One measure of the distance from the truth.
struct ErrorFigure {
  std::string key;    ///< In JSON: "bad_2".
  std::string label;  ///< For people: "bad-2".
  double value = 0;
  std::string unit;  ///< "%", "px", "dB" or none.
  bool higher_is_better = false;
  /// For a newcomer, in whole sentences.
  std::string meaning;
};

/// All that is said about one run: on the terminal, in JSON and on the page.
struct Report {
  struct Seconds {
    double total = 0;
    /// All but reading and writing files.
    double compute = 0;
  };

  /// How far a comparison's run lies from its first.
  struct Change {
    double percent = 0;
    /// "of the pixels change by over 2 px".
    std::string words;
  };

  Summary summary;
  Entropy entropy = Entropy::trw;
  /// Which model the energy and the bound belong to: "450 × 375 grid, 60 labels".
  std::string model;
  /// Every setting used, found ones too, under its option's name with '_' for '-'.
  std::map<std::string, Value> settings;
  /// Further top-level keys of the JSON report.
  std::map<std::string, Value> figures;
  /// Of a stereo rig's rectified first view: fx, fy, cx, cy and baseline.
  std::map<std::string, Value> camera;
  /// The first is the one that is plotted.
  std::vector<ErrorFigure> errors;
  /// What the run found, a short line each: "Noise: Gaussian, σ = 24.8".
  std::vector<std::string> findings;
  /// Whole sentences.
  std::vector<std::string> warnings;

  std::optional<Change> change;
  /// For the page: each variable's probabilities, where those are the answer.
  std::vector<std::vector<double>> marginals;

  std::string command;
  std::vector<std::string> inputs;
  /// A shell command that repeats the run.
  std::string command_line;
  Seconds seconds;
};

/// Those of all the runs, each once.
std::vector<std::string> warnings_of(std::span<const Report> runs);

/// Strict JSON: a figure that is not finite is null.
std::string json_report(const Report& report);

/// With U+FFFD for each stray byte, which a file's name may bring in.
std::string valid_utf8(const std::string& text);

/// A few lines for a terminal.
std::string text_summary(const Report& report);

}  // namespace normprod
