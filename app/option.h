#pragma once

#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace normprod::app {

/// Wrong use of the command line or of a config file: exit status 2. Any other exception gives 1.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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
};
/// "512M", "2GB" or "1.5GiB".
struct ByteSize {};
struct Text {};
struct InputFile {};
/// Checked to be writable, and to be neither an input nor another output.
struct OutputFile {};

}  // namespace takes

/// One option, for the command line, config files, the help, the man page and completion alike.
struct Option {
  std::string name;
  std::variant<takes::Nothing, takes::Number, takes::Integer, takes::Choice, takes::ByteSize,
               takes::Text, takes::InputFile, takes::OutputFile>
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

/// Throws UsageError, saying what the option takes, unless it takes `word`.
void check_value(const Option& option, const std::string& word);

/// Null if there is none.
const Option* find_option(const Options& options, std::string_view name);

/// Nothing unless `word` is a size such as "512M". The units are powers of 1000, or with an "i"
/// ("GiB") of 1024.
std::optional<std::size_t> parse_byte_size(std::string_view word);

const Options& common_options();

/// --smoothness, --weight and --truncation, which every grid command takes.
Options smoothness_options();

Options operator+(Options first, const Options& second);

}  // namespace normprod::app
