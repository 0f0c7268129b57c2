#include <normprod/jobs/suggestion.h>

#include <fmt/core.h>
#include <normprod/io/text_file.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace normprod::jobs {
namespace {

/// Levenshtein's.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t k = 1; k < row.size(); ++k) {
      const std::size_t replaced = diagonal + (letter == b[k - 1] ? 0 : 1);
      diagonal = std::exchange(row[k], std::min({replaced, row[k] + 1, row[k - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& names,
                       Spelling spell) {
  const std::string typed = lower_case(word.substr(0, 100));
  const auto distance = [&](const std::string& name) {
    const bool abbreviates = typed.size() >= 3 && name.find(typed) != name.npos;
    return std::min(edit_distance(typed, name), abbreviates ? 2 : name.npos);
  };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end() || distance(*nearest) > (typed.size() + 1) / 2) return "";
  return fmt::format("; did you mean {}?", spell(*nearest));
}

}  // namespace normprod::jobs
