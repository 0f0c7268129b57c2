#include <normprod/io/text_file.h>

#include "file/input_file.h"

#include <fmt/core.h>
#include <normprod/io/limits.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace normprod {
namespace {

constexpr std::string_view blanks = " \t\n\v\f";

/// Turns CRLF and a lone CR into LF.
void unify_line_ends(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
}

std::string_view without_comment(std::string_view line, std::string_view marks) {
  std::size_t at = line.find_first_of(marks);
  while (at != line.npos && at > 0 && blanks.find(line[at - 1]) == line.npos) {
    at = line.find_first_of(marks, at + 1);
  }
  return line.substr(0, at);
}

template <class T>
std::optional<T> parse_whole(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace

TextFile::TextFile(const Path& path)
    : TextFile(path, InputFile(path).read_all(limits::text_file_bytes)) {}

TextFile::TextFile(Path path, std::string bytes) : path_(std::move(path)), text_(std::move(bytes)) {
  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
    throw FileError(path_, "the file is in UTF-16; save it as UTF-8");
  }
  if (text_.find('\0') != std::string::npos) {
    throw FileError(path_, "this is not a UTF-8 text file: it holds zero bytes");
  }
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);
  unify_line_ends(text_);
  if (!text_.empty() && text_.back() != '\n') text_ += '\n';
}

std::vector<TextFile::Line> TextFile::lines(std::string_view comment_marks) const {
  std::vector<Line> lines;
  int number = 0;
  for (std::string_view rest = text_; !rest.empty();) {
    const std::size_t end = rest.find('\n');
    const std::string_view line = trimmed(without_comment(rest.substr(0, end), comment_marks));
    ++number;
    if (!line.empty()) lines.push_back({number, line});
    rest.remove_prefix(end + 1);
  }
  return lines;
}

int TextFile::line_of(std::string_view part) const {
  if (text_.empty()) return 1;
  // What is missing at the end of the file is missing from its last line.
  const char* const place = std::clamp(part.data(), text_.data(), &text_.back());
  return 1 + static_cast<int>(std::count(text_.data(), place, '\n'));
}

void TextFile::fail(std::string_view part, std::string_view cause) const {
  throw FileError(path_, line_of(part), cause);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";  // Comes with text copied from a web page.
  for (std::size_t before = text.npos; text.size() != before;) {
    before = text.size();
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    text = text.substr(0, text.find_last_not_of(blanks) + 1);
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return result;
}

std::vector<std::string> comma_separated(std::string_view text) {
  std::vector<std::string> parts;
  for (std::size_t end = 0; end != text.npos; text.remove_prefix(end + 1)) {
    end = text.find(',');
    parts.emplace_back(trimmed(text.substr(0, end)));
  }
  return parts;
}

std::optional<double> parse_number(std::string_view word) { return parse_whole<double>(word); }

std::optional<std::int64_t> parse_integer(std::string_view word) {
  return parse_whole<std::int64_t>(word);
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string quoted = "'";
  for (const unsigned char byte : text) {
    const bool continues_character = (byte & 0xC0) == 0x80;
    if (quoted.size() > longest + (continues_character ? 3 : 0)) return quoted + "…'";
    if (byte < 0x20 || byte == 0x7F) {
      quoted += fmt::format("\\x{:02x}", byte);
    } else {
      quoted += static_cast<char>(byte);
    }
  }
  return quoted + "'";
}

}  // namespace normprod
