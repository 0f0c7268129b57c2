#include "stereo/calibration_entries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <cmath>

namespace normprod::calibration {
namespace {

constexpr std::size_t most_entries = 20'000;
constexpr std::size_t longest_word = 100;
constexpr double largest_number = 1e15;

std::string plain_key(std::string_view key) {
  std::string plain = lower_case(key);
  std::erase_if(plain, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return plain;
}

bool same_value(const std::string& a, const std::string& b) {
  return a == b || (parse_number(a) && parse_number(a) == parse_number(b));
}

}  // namespace

void Entry::add_word(std::string_view word) {
  if (words.size() > most_words) return;
  words.push_back(word.size() <= longest_word ? std::string(word) : in_quotes(word));
}

void Entry::add_words(std::string_view text) {
  constexpr std::string_view separators = " \t\n[];\"'";
  for (std::size_t start = text.find_first_not_of(separators); start != text.npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    std::string_view word = trimmed(text.substr(start, end - start));
    // A comma within a word may be a decimal one, which must not make two numbers.
    if (word.ends_with(',')) word.remove_suffix(1);
    if (!word.empty()) add_word(word);
    start = text.find_first_not_of(separators, end);
  }
}

void Entry::fail(std::string_view cause) const {
  const std::string message = fmt::format("{} {}", in_quotes(key), cause);
  throw line > 0 ? FileError(path, line, message) : FileError(path, message);
}

std::vector<double> Entry::numbers(std::initializer_list<std::size_t> counts) const {
  std::vector<double> values;
  for (const std::string& word : words) {
    const auto value = parse_number(word);
    if (!value || !(std::abs(*value) < largest_number)) {
      fail(fmt::format("holds {} where a finite number belongs", in_quotes(word)));
    }
    values.push_back(*value);
  }
  if (std::ranges::find(counts, values.size()) == counts.end()) {
    fail(fmt::format("holds {}{} numbers, and needs {}", values.size() > most_words ? "over " : "",
                     std::min(values.size(), most_words), fmt::join(counts, " or ")));
  }
  return values;
}

void Entries::add(Entry entry) {
  if (entries_.size() >= most_entries) {
    throw FileError(path_, fmt::format("a calibration may have {} keys at most", most_entries));
  }
  const std::string key = plain_key(entry.key);
  const auto [earlier, fresh] = entries_.try_emplace(key, entry);
  if (!fresh && !std::ranges::equal(earlier->second.words, entry.words, same_value)) {
    repeats_.try_emplace(key, std::move(entry));
  }
}

void Entries::merge(const Entries& other) {
  for (const auto& [key, entry] : other.entries_) add(entry);
  repeats_.insert(other.repeats_.begin(), other.repeats_.end());
}

const Entry* Entries::find(const Words& keys) const {
  for (const std::string& spelling : keys) {
    const std::string key = plain_key(section_ + spelling);
    if (repeats_.contains(key)) repeats_.at(key).fail("is given twice, with different values");
    if (entries_.contains(key)) return &entries_.at(key);
  }
  return nullptr;
}

const Entry& Entries::at(const Words& keys) const {
  if (const Entry* entry = find(keys)) return *entry;
  throw FileError(path_, "the calibration has no " + in_quotes(section_ + keys.front()));
}

double Entries::number_or_zero(const Words& keys) const {
  const Entry* entry = find(keys);
  return entry != nullptr ? entry->number() : 0;
}

Entries Entries::within(std::string_view section) const {
  Entries part = *this;
  part.section_ += fmt::format("{}.", section);
  return part;
}

Words Entries::sections_with(std::string_view key) const {
  std::map<int, std::string> by_line;
  for (const auto& [plain, entry] : entries_) {
    const std::size_t dot = entry.key.rfind('.');
    if (dot != std::string::npos && plain_key(entry.key.substr(dot)) == plain_key(key)) {
      by_line[entry.line] = entry.key.substr(0, dot);
    }
  }
  Words sections;
  for (const auto& [line, section] : by_line) sections.push_back(section);
  return sections;
}

}  // namespace normprod::calibration
