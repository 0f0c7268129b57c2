#pragma once

#include <normprod/io/text_file.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

namespace normprod::calibration {

using Words = std::vector<std::string>;

/// A key of a calibration file, with the words of its value. A matrix is in row order.
struct Entry {
  /// More than any entry that is used has, so a longer one need not be kept whole.
  static constexpr std::size_t most_words = 20;

  Path path;
  /// 0 in a file that has no lines.
  int line = 0;
  /// With the keys or the section around it: "cam0.intrinsics".
  std::string key;
  Words words;

  void add_word(std::string_view word);
  /// Splits it at blanks, brackets, quotes and semicolons.
  void add_words(std::string_view text);

  [[noreturn]] void fail(std::string_view cause) const;

  /// Fails unless they are finite, and as many as one of `counts`.
  std::vector<double> numbers(std::initializer_list<std::size_t> counts) const;
  double number() const { return numbers({1}).front(); }
  /// The value as one word, in lower case.
  std::string name() const { return words.empty() ? "" : lower_case(words.front()); }

  template <std::size_t count>
  std::array<double, count> array() const {
    std::array<double, count> values{};
    std::ranges::copy(numbers({count}), values.begin());
    return values;
  }
};

/// What a calibration file holds, whatever its syntax. Keys are told by their letters and digits
/// alone, in any case: "LEFT.K" is "left_k".
class Entries {
 public:
  explicit Entries(Path path) : path_(std::move(path)) {}

  void add(Entry entry);
  /// Takes in the entries of a second file.
  void merge(const Entries& other);

  /// The first of these spellings that there is, or null.
  const Entry* find(const Words& keys) const;
  /// Fails, naming the first spelling, if there is none.
  const Entry& at(const Words& keys) const;
  double number_or_zero(const Words& keys) const;

  /// The entries under one key or section, by their own keys.
  Entries within(std::string_view section) const;
  /// Those that hold `key`, in the file's order.
  Words sections_with(std::string_view key) const;

  const Path& path() const { return path_; }

 private:
  Path path_;
  /// For messages: the section that this is a part of, with its dot.
  std::string section_;
  std::map<std::string, Entry> entries_;
  /// Keys that came twice with different values. Only asking for one is an error.
  std::map<std::string, Entry> repeats_;
};

}  // namespace normprod::calibration
