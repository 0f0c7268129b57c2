#pragma once

#include <normprod/render/comparison.h>

namespace normprod {

/// What follows from a comparison, in whole sentences.
struct Conclusion {
  /// Which run is best, unless none stands out.
  std::optional<std::size_t> best;
  /// One or two words for that run's mark, which name the measure: "best bad-2".
  std::string mark;
  /// Which setting is best, by what measure, and what changes as ε rises. None for a single run.
  std::string verdict;
  /// Why the runs are of the textbook model, if they are.
  std::string about_model;
};

Conclusion conclude(std::span<const Report> runs, const std::optional<DefaultResult>& beside);

}  // namespace normprod
