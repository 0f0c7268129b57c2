#include "stereo/syntax/syntax.h"

#include <optional>

namespace normprod::calibration {
namespace {

/// Where the first word that looks like a number starts.
std::size_t start_of_numbers(std::string_view line) {
  constexpr std::string_view starts = "0123456789+-.[]";
  std::size_t at = line.find_first_of(starts);
  while (at != line.npos && at > 0 && line[at - 1] != ' ' && line[at - 1] != '\t') {
    at = line.find_first_of(starts, at + 1);
  }
  return std::min(at, line.size());
}

bool is_section(std::string_view line) {
  return line.starts_with('[') && line.ends_with(']') &&
         start_of_numbers(trimmed(line.substr(1))) > 0;
}

/// A semicolon also parts the rows of a matrix, where a number follows it.
std::string_view without_ini_comment(std::string_view line) {
  for (std::size_t at = line.find(';'); at != line.npos; at = line.find(';', at + 1)) {
    const std::string_view next = trimmed(line.substr(at + 1)).substr(0, 1);
    if (start_of_numbers(next) > 0) return trimmed(line.substr(0, at));
  }
  return line;
}

}  // namespace

Entries parse_lines(const TextFile& file) {
  constexpr std::size_t longest_section = 100;
  Entries entries(file.path());
  std::string section;
  std::optional<Entry> open;
  for (const TextFile::Line& whole : file.lines()) {
    const std::string_view line = without_ini_comment(whole.text);
    if (is_section(line)) {
      section = std::string(line.substr(1, std::min(line.size() - 2, longest_section))) + '.';
      continue;
    }
    const std::size_t mark = line.find_first_of("=:");
    const std::size_t end = mark != line.npos ? mark : start_of_numbers(line);
    if (const std::string_view key = trimmed(line.substr(0, end)); !key.empty()) {
      if (open) entries.add(std::move(*open));
      open = Entry{file.path(), whole.number, section + std::string(key)};
    }
    if (open) open->add_words(line.substr(mark != line.npos ? end + 1 : end));
  }
  if (open) entries.add(std::move(*open));
  return entries;
}

}  // namespace normprod::calibration
