#include "batch/list_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

namespace normprod::app {
namespace {

using Cells = std::vector<std::string>;

constexpr std::string_view separators = "\t,; ";

/// Takes the cell that starts `rest`, and its separator. Nothing if a quote is left open.
std::optional<std::string> take_cell(std::string_view& rest, char separator) {
  std::string cell;
  if (rest.starts_with('"') || rest.starts_with('\'')) {
    const char quote = rest.front();
    for (bool doubled = true; doubled;) {
      const std::size_t end = rest.find(quote, 1);
      if (end == rest.npos) return std::nullopt;
      cell += rest.substr(1, end - 1);
      rest.remove_prefix(end + 1);
      doubled = rest.starts_with(quote);
      if (doubled) cell += quote;
    }
  }
  const std::size_t end = std::min(rest.find(separator), rest.size());
  cell += trimmed(rest.substr(0, end));
  rest.remove_prefix(std::min(end + 1, rest.size()));
  rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
  return cell;
}

Cells split(std::string_view line, char separator) {
  Cells cells;
  while (!line.empty()) {
    std::optional<std::string> cell = take_cell(line, separator);
    if (!cell) return {};
    cells.push_back(std::move(*cell));
  }
  return cells;
}

/// Where a header puts the files among a table's columns.
struct Layout {
  char separator;
  std::vector<std::size_t> places;
};

bool is_heading(const std::string& cell) { return cell.find_first_of("./\\") == cell.npos; }

/// Nothing unless the line has several headings, and each column's name is in just one.
std::optional<Layout> layout_of(std::string_view line, const Cells& columns) {
  for (const char separator : separators) {
    const Cells cells = split(lower_case(line), separator);
    if (cells.size() < 2 || !std::ranges::all_of(cells, is_heading)) continue;
    Layout layout{separator};
    for (const std::string& column : columns) {
      const auto names = [&](const std::string& cell) {
        return cell.find(lower_case(column)) != cell.npos;
      };
      if (std::ranges::count_if(cells, names) != 1) return std::nullopt;
      layout.places.push_back(std::ranges::find_if(cells, names) - cells.begin());
    }
    return separator != ' ' || cells.size() == columns.size() ? std::optional(layout)
                                                              : std::nullopt;
  }
  return std::nullopt;
}

/// Every way to read the line as `columns` files, the likeliest first. A file's name may hold any
/// separator, a '#' or a backslash, so only the disk can settle which is meant.
std::vector<Cells> readings(std::string_view line, std::size_t columns,
                            const std::optional<Layout>& layout) {
  std::vector<Cells> found;
  const auto add = [&](Cells cells) {
    std::erase(cells, "");  // Spreadsheets pad their rows.
    if (cells.size() == columns && std::ranges::count(found, cells) == 0)
      found.push_back(std::move(cells));
  };
  const std::size_t comment = std::min(line.find(" #"), line.find("\t#"));
  for (const std::string_view text : {trimmed(line.substr(0, comment)), line}) {
    if (layout) {
      const Cells row = split(text, layout->separator);
      Cells files;
      for (const std::size_t place : layout->places)
        files.push_back(place < row.size() ? row[place] : "");
      add(files);
    } else {
      for (const char separator : separators) add(split(text, separator));
      add({std::string(text)});
    }
  }
  for (Cells cells : std::vector(found)) {
    for (std::string& cell : cells) std::ranges::replace(cell, '\\', '/');
    add(std::move(cells));
  }
  return found;
}

struct Line {
  int number;
  std::vector<Cells> readings;
  /// It starts with '#', so it is a comment unless its files exist.
  bool may_be_comment = false;

  /// The reading of which `folder` has most files, and how many.
  std::pair<const Cells*, std::size_t> best_in(const Path& folder) const {
    std::pair<const Cells*, std::size_t> best{&readings.front(), 0};
    for (const Cells& cells : readings) {
      const std::size_t present = std::ranges::count_if(cells, [&](const std::string& cell) {
        std::error_code ignored;
        return std::filesystem::exists(folder / cell, ignored);
      });
      if (present > best.second) best = {&cells, present};
    }
    return best;
  }
};

std::vector<Line> lines_of(const TextFile& list, const Cells& columns) {
  std::vector<Line> lines;
  std::optional<Layout> layout;
  for (const auto& [number, text] : list.lines("")) {
    const bool blank = text.find_first_not_of(separators) == text.npos;
    if (blank || (number == 1 && text.starts_with("sep="))) continue;
    if (text.starts_with('#')) {
      const std::vector<Cells> as_files = readings(text, columns.size(), layout);
      if (!as_files.empty()) lines.push_back({number, as_files, true});
      continue;
    }
    if (!layout && std::ranges::all_of(lines, &Line::may_be_comment)) {
      layout = layout_of(text, columns);
      if (layout) continue;
    }
    lines.push_back({number, readings(text, columns.size(), layout)});
    if (!lines.back().readings.empty()) continue;
    list.fail(
        text,
        fmt::format(
            "a line must name {}, but this is {}; put names with spaces or commas in double quotes",
            fmt::join(columns, " and "), in_quotes(text)));
  }
  return lines;
}

}  // namespace

std::vector<ListedItem> parse_list(const TextFile& list, const Cells& columns) {
  std::vector<Line> lines = lines_of(list, columns);
  const auto has_files = [&](const Path& folder) {
    return std::ranges::any_of(lines, [&](const Line& line) {
      return line.best_in(folder).second >= (line.may_be_comment ? columns.size() : 1);
    });
  };
  const Path own_folder = list.path().parent_path();
  const Path folder = !has_files(own_folder) && has_files({}) ? Path() : own_folder;

  std::erase_if(lines, [&](const Line& line) {
    return line.may_be_comment && line.best_in(folder).second < columns.size();
  });

  std::vector<ListedItem> items;
  for (const Line& line : lines) {
    const auto [cells, present] = line.best_in(folder);
    const bool header =
        &line == &lines.front() && present == 0 && std::ranges::all_of(*cells, is_heading);
    if (header) continue;
    ListedItem& item = items.emplace_back(ListedItem{line.number});
    for (const std::string& cell : *cells) item.files.push_back(folder / cell);
  }
  if (items.empty()) throw FileError(list.path(), "this list names no files");
  return items;
}

}  // namespace normprod::app
