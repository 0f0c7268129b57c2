#pragma once

#include <normprod/io/text_file.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

namespace normprod {

/// A key of a calibration file, with the words of its value.
struct CalibrationEntry {
  Path path;
  int line = 0;
  std::string key;
  std::vector<std::string> words;

  [[noreturn]] void fail(std::string_view cause) const;

  /// Fails unless they are finite, and as many as one of `counts`.
  std::vector<double> numbers(std::initializer_list<std::size_t> counts) const;
  double number() const { return numbers({1}).front(); }

  template <std::size_t count>
  std::array<double, count> array() const {
    std::array<double, count> values{};
    std::ranges::copy(numbers({count}), values.begin());
    return values;
  }
};

/// The entries of a YAML file, or of one with a `key = numbers` or `key: numbers` on each line.
/// Keys are found in any case, and with or without underscores.
class CalibrationEntries {
 public:
  using Spellings = std::initializer_list<std::string_view>;

  explicit CalibrationEntries(const TextFile& file);

  /// Takes in the entries of a second file.
  void merge(const CalibrationEntries& other);

  const CalibrationEntry* find(Spellings keys) const;
  /// Fails, naming the first spelling, if there is none.
  const CalibrationEntry& at(Spellings keys) const;
  const Path& path() const { return path_; }

 private:
  void read_lines(const TextFile& file);
  void read_yaml(const TextFile& file);
  void add(CalibrationEntry entry);

  Path path_;
  std::map<std::string, CalibrationEntry> entries_;
  /// Keys that came twice with different values. Only asking for one is an error.
  std::map<std::string, CalibrationEntry> repeats_;
};

}  // namespace normprod
