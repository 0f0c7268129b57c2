#pragma once

#include <normprod/io/file_error.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace normprod {

/// A UTF-8 text file in memory, without its byte-order mark, and with every line ending in '\n'.
/// Parsers take one of these, so that tests and fuzzers need no files.
class TextFile {
 public:
  struct Line {
    int number = 0;
    /// Without its comment, and without blanks at either end.
    std::string_view text;
  };

  /// Throws FileError if it is missing, too large, UTF-16 or binary. Pipes work too.
  explicit TextFile(const Path& path);
  /// As if `bytes` had been read from `path`.
  TextFile(Path path, std::string bytes);

  const Path& path() const { return path_; }
  std::string_view text() const { return text_; }

  /// The lines that hold something. A comment starts at one of `comment_marks` that opens a line
  /// or follows a blank.
  std::vector<Line> lines(std::string_view comment_marks = "#") const;

  /// The number of the line that holds `part`, a view into `text()`. Takes linear time.
  int line_of(std::string_view part) const;

  /// Throws FileError with the line of `part`, a view into `text()`.
  [[noreturn]] void fail(std::string_view part, std::string_view cause) const;

 private:
  Path path_;
  std::string text_;
};

std::string_view trimmed(std::string_view text);
/// Of ASCII letters.
std::string lower_case(std::string_view text);
/// The parts between commas, trimmed.
std::vector<std::string> comma_separated(std::string_view text);

/// The whole of `word` as a number, in any locale. Takes "+1", "1e-3", "inf" and "nan".
std::optional<double> parse_number(std::string_view word);
std::optional<std::int64_t> parse_integer(std::string_view word);

/// Text from a file, fit for a message: in quotes, cut short, with control characters escaped.
std::string in_quotes(std::string_view text);

}  // namespace normprod
