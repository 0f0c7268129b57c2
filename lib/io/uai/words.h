#pragma once

#include <normprod/core/progress.h>
#include <normprod/io/text_file.h>

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace normprod::uai {

/// Names what a word should be. The text is put together only if it is needed for a message.
struct Role {
  std::string_view pattern;
  std::int64_t index = 0;

  std::string text() const { return fmt::format(fmt::runtime(pattern), index); }
};

/// The words of a file, one at a time. A comment runs from `#` or `//` to the end of its line.
class Words {
 public:
  explicit Words(const TextFile& file, Progress progress = {})
      : file_(file),
        progress_(std::move(progress)),
        rest_(file.text()),
        last_(rest_.substr(0, 0)) {}

  /// Empty at the end of the file.
  std::string_view next();
  std::string_view require(const Role& role);
  int integer(const Role& role, int least, int most);
  double number(const Role& role);

  /// Fails unless the file is long enough for so many more words, before their memory is taken.
  void require_room(std::int64_t count, const Role& role) const;
  void require_end(std::string_view after);

  /// Whether the word just read is the first of its line.
  bool starts_line() const;

  /// The word just read, in capitals.
  std::string keyword() const;

  /// Throws FileError with the line of the word just read.
  [[noreturn]] void fail(std::string_view cause) const { file_.fail(last_, cause); }
  [[noreturn]] void fail_as(const Role& role, std::string_view wanted) const;

  /// Runs one of the model's own checks, and gives its complaint a line.
  template <class Check>
  auto checked(Check check) const {
    try {
      return check();
    } catch (const std::invalid_argument& error) {
      fail(error.what());
    }
  }

 private:
  const TextFile& file_;
  Progress progress_;
  std::uint16_t words_since_asking_ = 0;
  std::string_view rest_;
  std::string_view last_;
};

}  // namespace normprod::uai
