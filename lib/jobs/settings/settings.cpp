#include <normprod/jobs/settings.h>

#include <normprod/core/require.h>
#include <normprod/io/text_file.h>

#include <algorithm>

namespace normprod::jobs {

const Option& Settings::option(std::string_view name) const {
  if (const Option* found = find_option(vocabulary_->options, name)) return *found;
  throw UsageError(
      fmt::format("{} has no option {}{}", vocabulary_->job, in_quotes(spell(name)),
                  suggestion(name, names_of(vocabulary_->options), vocabulary_->spell)));
}

std::vector<std::string> Settings::checked(const Option& option, const std::string& value) const {
  std::vector<std::string> words = takes_list(option) ? comma_separated(value) : std::vector{value};
  for (std::string& word : words) {
    if (option.is<takes::Choice>()) word = lower_case(word);
    const std::optional<std::string> wanted = objection(option, word);
    require<UsageError>(!wanted, "{} is {}, but must be {}", spell(option.name), in_quotes(word),
                        wanted.value_or(""));
  }
  return words;
}

Settings& Settings::give(const std::string& name, const std::string& value) {
  const Option& declared = option(name);
  const bool joins = has(name) && entries_.at(name).source == Source::caller &&
                     (declared.repeats || takes_list(declared));
  std::vector<std::string> words = joins ? all(name) : std::vector<std::string>{};
  std::ranges::move(checked(declared, value), std::back_inserter(words));
  set(name, std::move(words));
  return *this;
}

void Settings::set(const std::string& name, std::vector<std::string> words, Source source) {
  if (has(name) && entries_.at(name).source > source) return;
  entries_[name] = {std::move(words), source};
}

bool Settings::from_user(const std::string& name) const {
  return has(name) && entries_.at(name).source != Source::preset;
}

std::optional<std::string> Settings::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return entries_.at(name).words.front();
}

std::optional<double> Settings::number(const std::string& name) const {
  return parse_number(text(name).value_or(""));
}

std::optional<int> Settings::integer(const std::string& name) const {
  return parse_integer(text(name).value_or(""));
}

std::optional<std::size_t> Settings::bytes(const std::string& name) const {
  return parse_byte_size(text(name).value_or(""));
}

std::vector<std::string> Settings::all(const std::string& name) const {
  return has(name) ? entries_.at(name).words : std::vector<std::string>{};
}

Smoothness Settings::smoothness(Smoothness defaults) const {
  defaults.penalty = choice<Penalty>("smoothness").value_or(defaults.penalty);
  defaults.weight = number("weight").value_or(defaults.weight);
  defaults.truncation = number("truncation").value_or(defaults.truncation);
  return defaults;
}

bool Settings::takes_list(const Option& option) const {
  return for_comparison_ && (option.name == "epsilon" || option.name == "entropy");
}

int Settings::place_of_choice(const std::string& name) const {
  const std::vector<std::string>& words = std::get<takes::Choice>(option(name).value).words;
  return static_cast<int>(std::ranges::find(words, text(name)) - words.begin());
}

}  // namespace normprod::jobs
