#pragma once

#include <map>
#include <optional>
#include <vector>

namespace normprod::jobs {

/// Finds a few temperatures whose results differ evenly, from the coldest to a melted one. It names
/// an ε, is told how much that changed the result, and so on. Every ε is 1 or 3 times a power of
/// ten, and a notch is a step from one such number to the next.
class Ladder {
 public:
  /// Changes are measured from the result at `coldest`. The search starts near `start`.
  Ladder(double coldest, double start, bool must_keep_start);

  /// Nothing once the ladder is complete.
  std::optional<double> next() const;
  void record(double epsilon, double percent_changed);

  /// Those tried that are worth showing, rising.
  std::vector<double> rungs() const;

 private:
  std::optional<int> hotter() const;
  std::optional<int> in_between() const;

  double coldest_;
  int start_;
  bool must_keep_start_;
  /// In percent, for each notch that was tried.
  std::map<int, double> changes_;
};

}  // namespace normprod::jobs
