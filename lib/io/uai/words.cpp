#include "words.h"

#include <algorithm>
#include <cctype>

namespace normprod::uai {
namespace {

bool is_blank(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/// Every line has its end, so a slash is never the last byte.
bool opens_comment(const char* at) { return at[0] == '#' || (at[0] == '/' && at[1] == '/'); }

}  // namespace

std::string_view Words::next() {
  if (++words_since_asking_ == 0 && progress_.stopped()) {
    throw FileError(file_.path(), "interrupted before the file was read");
  }
  while (true) {
    rest_ = {std::ranges::find_if_not(rest_, is_blank), rest_.end()};
    if (rest_.empty() || !opens_comment(rest_.data())) break;
    rest_.remove_prefix(rest_.find('\n'));
  }
  if (rest_.empty()) return {};
  last_ = {rest_.begin(), std::ranges::find_if(rest_, [](const char& byte) {
             return is_blank(byte) || opens_comment(&byte);
           })};
  rest_.remove_prefix(last_.size());
  return last_;
}

std::string_view Words::require(const Role& role) {
  const bool is_first = last_.empty();
  if (!next().empty()) return last_;
  fail(is_first ? fmt::format("the file is empty; it should start with {}", role.text())
                : fmt::format("the file ends before {}; is it cut short?", role.text()));
}

int Words::integer(const Role& role, int least, int most) {
  const std::optional<std::int64_t> value = parse_integer(require(role));
  if (!value || *value < least || *value > most) {
    fail_as(role, least == most ? std::to_string(least)
                                : fmt::format("a whole number from {} to {}", least, most));
  }
  return static_cast<int>(*value);
}

double Words::number(const Role& role) {
  const std::optional<double> value = parse_number(require(role));
  if (!value) fail_as(role, "a number");
  return *value;
}

void Words::require_room(std::int64_t count, const Role& role) const {
  if (2 * count <= std::ssize(rest_)) return;
  fail(fmt::format("{} is {}, more than the rest of the file holds; is it cut short?", role.text(),
                   count));
}

void Words::require_end(std::string_view after) {
  if (next().empty()) return;
  fail(fmt::format("{} follows {}; is a count too small?", in_quotes(last_), after));
}

bool Words::starts_line() const {
  const std::string_view before = file_.text().substr(0, last_.data() - file_.text().data());
  const std::size_t end = before.find_last_not_of(" \t");
  return end == std::string_view::npos || before[end] == '\n';
}

std::string Words::keyword() const {
  std::string capitals(last_.substr(0, 16));
  for (char& letter : capitals) letter = std::toupper(static_cast<unsigned char>(letter));
  return capitals;
}

void Words::fail_as(const Role& role, std::string_view wanted) const {
  fail(fmt::format("{} is {}, but must be {}", role.text(), in_quotes(last_), wanted));
}

}  // namespace normprod::uai
