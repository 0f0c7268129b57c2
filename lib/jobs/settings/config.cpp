#include <normprod/jobs/config.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace normprod::jobs {
namespace {

/// Option names as people write them in a file: "--Max_Iterations" is max-iterations.
std::string option_name(std::string_view key) {
  if (key.starts_with("--")) key.remove_prefix(2);
  std::string name = lower_case(key);
  std::ranges::replace(name, '_', '-');
  return name;
}

std::string_view without_comment(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool after_blank = at == 0 || text[at - 1] == ' ' || text[at - 1] == '\t';
    if (after_blank && (text[at] == '#' || text[at] == ';')) return trimmed(text.substr(0, at));
  }
  return text;
}

/// Quotes keep blanks and comment marks.
std::string value_in(std::string_view text) {
  text = trimmed(text);
  if (!text.starts_with('"') && !text.starts_with('\'')) return std::string(without_comment(text));
  const std::size_t end = text.find(text[0], 1);
  if (end == text.npos || !without_comment(trimmed(text.substr(end + 1))).empty()) {
    throw UsageError("a quoted value must end with its quote");
  }
  return std::string(text.substr(1, end - 1));
}

/// The option's own words for no and yes, if it is a switch.
std::optional<std::array<std::string, 2>> switch_words(const Option& option) {
  if (option.is<takes::Nothing>()) return {{"false", "true"}};
  const auto* choice = std::get_if<takes::Choice>(&option.value);
  if (choice && choice->words == std::vector<std::string>{"on", "off"}) return {{"off", "on"}};
  return std::nullopt;
}

std::string truth_value(const std::string& value, const std::array<std::string, 2>& own) {
  const std::string word = lower_case(value);
  if (word == "false" || word == "no" || word == "off" || word == "0") return own[0];
  if (word == "true" || word == "yes" || word == "on" || word == "1") return own[1];
  return value;
}

/// Version 0.1.0's stereo had options for guiding passes, planes and filters. Gives what now stands
/// for a line that sets one, which may be nothing.
std::optional<std::string> migrated(const std::string& job, const std::string& name,
                                    const std::string& value) {
  constexpr std::array retired{"passes", "planes", "median", "finish"};
  if (job != "stereo" || std::ranges::count(retired, name) == 0) return std::nullopt;
  return name == "passes" && value == "none" ? "sizes = 0" : "";
}

/// The values in one section, by option name.
struct Section {
  Settings checker;
  std::map<std::string, std::vector<std::string>> values;

  void add(std::string_view line) {
    const Options& options = checker.vocabulary().options;
    const std::size_t split = without_comment(line).find_first_of("=:");
    const std::string_view key = trimmed(without_comment(line).substr(0, split));
    std::string value = split == line.npos ? "true" : value_in(line.substr(split + 1));
    if (const auto now = migrated(checker.vocabulary().job, option_name(key), value)) {
      return now->empty() ? void() : add(*now);
    }
    const Option* option = find_option(options, option_name(key));
    if (split == line.npos && (option == nullptr || !switch_words(*option))) {
      throw UsageError(fmt::format("expected 'key = value', not {}{}", in_quotes(line),
                                   option ? "" : suggestion(key, names_of(options))));
    }
    if (option == nullptr) {
      throw UsageError(fmt::format("{} has no option {}{}", checker.vocabulary().job,
                                   in_quotes(key),
                                   suggestion(option_name(key), names_of(options))));
    }
    if (option->name == "config") throw UsageError("a config file cannot name another");
    if (const auto own = switch_words(*option)) value = truth_value(value, *own);

    const std::vector<std::string> words = checker.checked(*option, value);
    std::vector<std::string>& known = values[option->name];
    if (known.empty() || option->repeats) {
      known.insert(known.end(), words.begin(), words.end());
    } else if (known != words) {
      throw UsageError(fmt::format("{} is set twice; remove one", option->name));
    }
  }
};

std::string section_name(std::string_view line, const std::vector<std::string>& names) {
  line = without_comment(line);
  if (!line.ends_with(']')) throw UsageError("a section's name must end with ]");
  std::string name = lower_case(trimmed(line.substr(1, line.size() - 2)));
  if (std::ranges::count(names, name) > 0) return name;
  throw UsageError(
      fmt::format("{} is not a section; they are [{}]", in_quotes(line), fmt::join(names, "], [")));
}

}  // namespace

bool apply_config(const TextFile& file, std::span<const Vocabulary> jobs, Settings& settings,
                  Source source) {
  if (trimmed(file.text()).empty()) throw FileError(file.path(), "the file is empty");
  const std::string& own = settings.vocabulary().job;
  Section top{settings};
  std::vector<std::string> names;
  std::map<std::string, Section> sections;
  for (const Vocabulary& vocabulary : jobs) {
    names.push_back(vocabulary.job);
    sections.emplace(vocabulary.job,
                     vocabulary.job == own ? top : Section{Settings(vocabulary, true)});
  }

  Section* current = &top;
  for (const TextFile::Line& line : file.lines("")) {
    try {
      if (without_comment(line.text).empty()) continue;
      if (line.text.starts_with('[')) {
        current = &sections.at(section_name(line.text, names));
      } else {
        current->add(line.text);
      }
    } catch (const UsageError& error) {
      throw UsageError(FileError(file.path(), line.number, error.what()).what());
    }
  }

  auto& values = sections.at(own).values;
  values.merge(top.values);
  for (const auto& [name, words] : values) settings.set(name, words, source);
  return !values.empty();
}

}  // namespace normprod::jobs
