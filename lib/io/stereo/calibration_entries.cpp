#include "stereo/calibration_entries.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <cctype>
#include <cmath>

namespace normprod {
namespace {

constexpr std::size_t max_file_bytes = 10'000'000;
/// More than any entry that is used has. It also bounds what YAML's aliases can unfold to.
constexpr std::size_t max_words = 20;

std::string plain_key(std::string_view key) {
  std::string plain;
  for (const unsigned char letter : key) {
    if (letter != '_') plain += static_cast<char>(std::tolower(letter));
  }
  return plain;
}

std::vector<std::string> words_of(std::string_view text) {
  constexpr std::string_view separators = " \t[];";
  std::vector<std::string> words;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    words.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

/// A matrix is a map with `data`, a list, or a list of rows.
std::vector<std::string> words_of(const YAML::Node& value) {
  if (value.IsScalar()) return {value.Scalar()};
  const YAML::Node list = value.IsMap() ? value["data"] : value;
  std::vector<std::string> words;
  if (!list || !list.IsSequence() || list.size() > max_words) return words;
  for (const YAML::Node& item : list) {
    if (!item.IsSequence() || item.size() > max_words) {
      words.push_back(item.Scalar().substr(0, 100));
      continue;
    }
    for (const YAML::Node& inner : item) words.push_back(inner.Scalar().substr(0, 100));
  }
  return words;
}

bool is_yaml(const TextFile& file) {
  const std::string extension = extension_of(file.path());
  return extension == ".yml" || extension == ".yaml" || extension == ".json" ||
         file.text().find("data:") != std::string_view::npos;
}

}  // namespace

void CalibrationEntry::fail(std::string_view cause) const {
  throw FileError(path, line, fmt::format("{} {}", in_quotes(key), cause));
}

std::vector<double> CalibrationEntry::numbers(std::initializer_list<std::size_t> counts) const {
  std::vector<double> values;
  for (const std::string& word : words) {
    const auto value = parse_number(word);
    if (!value || !(std::abs(*value) < 1e15)) {
      fail(fmt::format("holds {} where a finite number belongs", in_quotes(word)));
    }
    values.push_back(*value);
  }
  if (std::ranges::find(counts, values.size()) == counts.end()) {
    fail(fmt::format("holds {} numbers, and needs {}", values.size(), fmt::join(counts, " or ")));
  }
  return values;
}

CalibrationEntries::CalibrationEntries(const TextFile& file) : path_(file.path()) {
  if (file.text().size() > max_file_bytes) {
    throw FileError(path_, fmt::format("a calibration file may have {} MB at most",
                                       max_file_bytes / 1'000'000));
  }
  if (trimmed(file.text()).starts_with("<")) {
    throw FileError(path_, "XML is not read; have OpenCV write the calibration to a .yml file");
  }
  if (is_yaml(file)) {
    read_yaml(file);
  } else {
    read_lines(file);
  }
}

void CalibrationEntries::read_lines(const TextFile& file) {
  for (const auto& [number, text] : file.lines()) {
    const std::size_t mark = text.find_first_of("=:");
    if (mark == std::string_view::npos) {
      file.fail(text, fmt::format("expected 'key = numbers', not {}", in_quotes(text)));
    }
    add({path_, number, std::string(trimmed(text.substr(0, mark))),
         words_of(text.substr(mark + 1))});
  }
}

void CalibrationEntries::read_yaml(const TextFile& file) {
  // YAML forbids tabs for indenting, but no key or number here can hold one.
  std::string text(file.text());
  std::ranges::replace(text, '\t', ' ');
  try {
    const YAML::Node root = YAML::Load(text);
    if (!root.IsMap()) throw FileError(path_, "it holds no 'key: value' entries");
    for (const auto& item : root) {
      add({path_, item.first.Mark().line + 1, item.first.Scalar(), words_of(item.second)});
    }
  } catch (const YAML::Exception& error) {
    throw FileError(path_, error.mark.line + 1, "not valid YAML: " + in_quotes(error.msg));
  }
}

void CalibrationEntries::add(CalibrationEntry entry) {
  const std::string key = plain_key(entry.key);
  const auto [earlier, fresh] = entries_.try_emplace(key, entry);
  if (!fresh && earlier->second.words != entry.words) repeats_.try_emplace(key, std::move(entry));
}

void CalibrationEntries::merge(const CalibrationEntries& other) {
  for (const auto& [key, entry] : other.entries_) add(entry);
  repeats_.insert(other.repeats_.begin(), other.repeats_.end());
}

const CalibrationEntry* CalibrationEntries::find(Spellings keys) const {
  for (const std::string_view spelling : keys) {
    const std::string key = plain_key(spelling);
    if (repeats_.contains(key)) repeats_.at(key).fail("is given twice, with different values");
    if (entries_.contains(key)) return &entries_.at(key);
  }
  return nullptr;
}

const CalibrationEntry& CalibrationEntries::at(Spellings keys) const {
  if (const CalibrationEntry* entry = find(keys)) return *entry;
  throw FileError(path_, fmt::format("the calibration has no '{}'", *keys.begin()));
}

}  // namespace normprod
