#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace normprod::app {

std::string lower_case(std::string_view text);

/// "; did you mean PREFIXname?" for the nearest of `names`, or nothing if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& names,
                       std::string_view prefix = "");

template <class Range>
std::vector<std::string> names_of(const Range& named) {
  std::vector<std::string> names;
  names.reserve(std::size(named));
  for (const auto& each : named) names.push_back(each.name);
  return names;
}

/// `word`, quoted if a POSIX shell would otherwise change it.
std::string shell_word(std::string_view word);

}  // namespace normprod::app
