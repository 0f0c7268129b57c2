#pragma once

#include <normprod/io/text_file.h>

#include <vector>

namespace normprod::app {

struct ListedItem {
  int line = 0;
  std::vector<Path> files;
};

/// Reads a list with `columns` files on each line, apart by tabs, commas, semicolons or spaces, and
/// perhaps in quotes or under a header. Relative paths start at the list's folder, or at the
/// working folder if only that has the files. Throws FileError.
std::vector<ListedItem> parse_list(const TextFile& list, std::size_t columns);

}  // namespace normprod::app
