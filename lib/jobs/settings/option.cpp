#include <normprod/jobs/option.h>

#include <fmt/format.h>
#include <normprod/io/text_file.h>

#include <algorithm>
#include <cmath>

namespace normprod::jobs {
namespace {

template <class T>
std::string describe_range(std::string_view what, T least, T most, T huge) {
  if (most < huge && least > -huge) return fmt::format("{} from {} to {}", what, least, most);
  if (least > -huge) return fmt::format("{}, {} or more", what, least);
  return most < huge ? fmt::format("{}, {} or less", what, most) : std::string(what);
}

/// What the option takes, if that is not `word`.
struct Objection {
  using Text = std::optional<std::string>;
  const std::string& word;

  Text operator()(const takes::Number& range) const {
    const auto number = parse_number(word);
    if (number && *number >= range.least && *number <= range.most) return {};
    return describe_range(std::isinf(range.most) ? "a number" : "a finite number", range.least,
                          range.most, 1e100) +
           (word.find(',') == word.npos ? "" : ", with a point for decimals");
  }
  Text operator()(const takes::Integer& range) const {
    const auto number = parse_integer(word);
    if (number && *number >= range.least && *number <= range.most) return {};
    return describe_range("a whole number", range.least, range.most, takes::Integer{}.most);
  }
  Text operator()(const takes::Choice& choice) const {
    if (std::ranges::count(choice.words, word) > 0) return {};
    return fmt::format("one of {}", fmt::join(choice.words, ", "));
  }
  Text operator()(takes::ByteSize /*kind*/) const {
    return parse_byte_size(word) ? Text{} : "a size with its unit, such as 500M or 2G";
  }
  Text operator()(takes::Nothing /*kind*/) const {
    return word == "true" || word == "false" ? Text{} : "true or false";
  }
  Text operator()(const auto& /*text_or_file*/) const { return word.empty() ? "a name" : Text{}; }
};

}  // namespace

std::optional<std::string> objection(const Option& option, const std::string& word) {
  return std::visit(Objection{word}, option.value);
}

const Option* find_option(const Options& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

std::optional<std::size_t> parse_byte_size(std::string_view word) {
  const std::string text = lower_case(word);
  const std::size_t unit_start = std::min(text.find_first_of("kmgtb"), text.size());
  const std::string unit = text.substr(unit_start);
  const std::size_t prefix = unit.empty() ? unit.npos : std::string_view("kmgt").find(unit[0]);
  const std::string rest = prefix == unit.npos ? unit : unit.substr(1);
  const auto number = parse_number(trimmed(std::string_view(text).substr(0, unit_start)));
  if (!number || (!rest.empty() && rest != "b" && rest != "i" && rest != "ib")) return {};
  const double bytes = *number * std::pow(rest.starts_with('i') ? 1024 : 1000, prefix + 1);
  // A small bare number is a size whose unit was forgotten.
  if (!(bytes >= (unit.empty() ? 1e6 : 1) && bytes < 1e18)) return {};
  return static_cast<std::size_t>(bytes);
}

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace normprod::jobs
