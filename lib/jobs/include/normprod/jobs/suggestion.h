#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace normprod::jobs {

/// Gives an option's name as the user writes it: "--max-memory" in a shell, say.
using Spelling = std::string (*)(std::string_view name);

inline std::string as_declared(std::string_view name) { return std::string(name); }

/// "; did you mean NAME?" for the nearest of `names`, or nothing if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& names,
                       Spelling spell = as_declared);

template <class Range>
std::vector<std::string> names_of(const Range& named) {
  std::vector<std::string> names;
  names.reserve(std::size(named));
  for (const auto& each : named) names.push_back(each.name);
  return names;
}

}  // namespace normprod::jobs
