#pragma once

#include <normprod/render/comparison.h>

namespace normprod {

/// What follows from a comparison, in whole sentences.
struct Conclusion {
  /// Which run is best, unless none stands out.
  std::optional<std::size_t> best;
  /// For that run's panel.
  std::string mark;
  /// Which setting is best, by what measure, and what changes as ε rises. None for a single run.
  std::string verdict;
  /// Why the runs are of the textbook model, if they are.
  std::string about_model;
};

Conclusion conclude(std::span<const Report> runs, const std::optional<DefaultResult>& beside);

}  // namespace normprod
