#pragma once

#include <normprod/render/comparison.h>

#include <vector>

namespace normprod {

struct TableColumn {
  std::string heading;
  /// For a newcomer, in whole sentences.
  std::string meaning;
  std::vector<std::string> cells;
  /// Which cells hold the best value; none where all agree, or where no value is better.
  std::vector<bool> best;
};

/// A row for each run, and then one for the default result. The first column names the setting.
std::vector<TableColumn> comparison_table(std::span<const Report> runs,
                                          const std::optional<DefaultResult>& beside);

}  // namespace normprod
