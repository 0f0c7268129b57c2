#pragma once

#include <normprod/io/text_file.h>

#include <vector>

namespace normprod::app {

struct ListedItem {
  int line = 0;
  std::vector<Path> files;
};

/// Reads a list with a file for each of `columns` on each line, apart by tabs, commas, semicolons
/// or spaces, and perhaps in quotes. A header that names the columns gives their places. Relative
/// paths start at the list's folder, or at the working folder if only that has the files. Throws
/// FileError.
std::vector<ListedItem> parse_list(const TextFile& list, const std::vector<std::string>& columns);

}  // namespace normprod::app
