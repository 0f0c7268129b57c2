#pragma once

#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace normprod::jobs {

/// Settings that are wrong whatever the input is.
class UsageError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The kinds of value that an option takes. Each is checked before a job starts.
namespace takes {

struct Nothing {};
/// The limits are inclusive. NaN is always refused.
struct Number {
  double least = 0;
  double most = 1e100;
};
struct Integer {
  int least = std::numeric_limits<int>::min();
  int most = std::numeric_limits<int>::max();
};
struct Choice {
  std::vector<std::string> words;

  /// The names of an enum's values, in their order.
  template <class Enum>
  static Choice up_to(Enum last) {
    Choice choice;
    for (int k = 0; k <= static_cast<int>(last); ++k) choice.words.emplace_back(name(Enum{k}));
    return choice;
  }
};
/// "512M", "2GB" or "1.5GiB".
struct ByteSize {};
struct Text {};
/// An array or a model, which the front end brings. A job only asks whether it was given.
struct Input {};
/// A further result, which the front end takes away. A job only asks whether it is wanted.
struct Output {};

}  // namespace takes

/// One option, for every front end, and for config files, the help and the man page alike.
struct Option {
  std::string name;
  std::variant<takes::Nothing, takes::Number, takes::Integer, takes::Choice, takes::ByteSize,
               takes::Text, takes::Input, takes::Output>
      value;
  /// What the help calls the value: "N", "FILE".
  std::string placeholder;
  std::string help;
  bool repeats = false;

  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(value);
  }
};

using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);

/// What the option takes, as in "a number from 0 to 1", if that is not `word`.
std::optional<std::string> objection(const Option& option, const std::string& word);

/// Null if there is none.
const Option* find_option(const Options& options, std::string_view name);

/// Nothing unless `word` is a size such as "512M". The units are powers of 1000, or with an "i"
/// ("GiB") of 1024.
std::optional<std::size_t> parse_byte_size(std::string_view word);

/// Those of every job: the temperature, when to stop, and the budgets.
Options common_options();

/// Those of every job that solves a grid.
Options grid_options();

}  // namespace normprod::jobs
