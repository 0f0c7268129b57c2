#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

struct Parser {
  std::string name;
  /// Valid files, from which broken ones are bred.
  std::vector<std::string> seeds;
  std::function<void(std::string_view bytes)> parse;

  /// False if the bytes were refused with a message for the user. Any other exception is a fault.
  bool accepts(std::string_view bytes) const;
};

/// Every parser that we wrote, and our use of the image libraries.
std::vector<Parser> all_parsers();
