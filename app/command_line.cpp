#include "command_line.h"

#include "config_file.h"
#include "spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

namespace normprod::app {
namespace {

namespace po = boost::program_options;

const Command& command_named(const std::string& word) {
  const auto found = std::ranges::find(commands(), word, &Command::name);
  if (found != commands().end()) return *found;
  std::vector<std::string> names = names_of(commands());
  names.emplace_back("compare");
  const std::string hint = suggestion(word, names);
  throw UsageError(fmt::format(
      "{} is not a command{}", in_quotes(word),
      hint.empty() ? fmt::format("; start with one of {}", fmt::join(names, ", ")) : hint));
}

bool takes_list(const Option& option, bool compare) {
  return compare && (option.name == "epsilon" || option.name == "entropy");
}

/// Boost only splits the words; every value stays text until `values_of` has checked it.
std::vector<po::option> split_into_options(const std::vector<std::string>& words,
                                           const Options& options) {
  po::options_description known;
  for (const Option& option : options) {
    const std::string names = option.name + (option.name == "output" ? ",o" : "");
    known.add_options()(names.c_str(), new po::untyped_value(option.is<takes::Nothing>()));
  }
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words)
        .options(known)
        .style(style)
        .allow_unregistered()
        .run()
        .options;
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

void add_flag(Invocation& invocation, const Options& options, const po::option& flag) {
  const Option* option = find_option(options, flag.string_key);
  if (option == nullptr) {
    const std::string& typed = flag.original_tokens.front();
    const std::string name = typed.substr(0, typed.find('='));
    const std::string bare = name.substr(std::min(name.find_first_not_of('-'), name.size()));
    throw UsageError(fmt::format("{} has no option {}{}", invocation.command->name, name,
                                 suggestion(bare, names_of(options), "--")));
  }
  const std::string value = flag.value.empty() ? "true" : flag.value.front();
  if (value.starts_with("--")) throw UsageError(fmt::format("--{} needs a value", option->name));
  std::vector<std::string> words = values_of(*option, value, invocation.compare);
  if (option->repeats || takes_list(*option, invocation.compare)) {
    const std::vector<std::string> earlier = invocation.settings.all(option->name);
    words.insert(words.begin(), earlier.begin(), earlier.end());
  }
  invocation.settings.set(option->name, words);
}

void read_settings(Invocation& invocation, const std::vector<std::string>& words) {
  const Options options = invocation.command->all_options();
  Settings& settings = invocation.settings;
  for (const po::option& word : split_into_options(words, options)) {
    if (word.position_key >= 0) {
      settings.operands.emplace_back(word.value.front());
    } else {
      add_flag(invocation, options, word);
    }
  }
  if (const auto config = settings.path("config")) {
    apply_config(TextFile(*config), Source::config, invocation);
  }
  if (const auto preset = settings.text("preset")) apply_preset(*preset, invocation);
}

}  // namespace

Invocation parse_command_line(std::vector<std::string> words) {
  Invocation invocation;
  const auto take = [&](std::string_view word) {
    const auto options_end = std::ranges::find(words, "--");
    const auto found = std::find(words.begin(), options_end, word);
    if (found == options_end) return false;
    words.erase(found);
    return true;
  };
  const auto take_first = [&](std::string_view word) {
    return !words.empty() && words.front() == word && take(word);
  };
  if (take("--version")) return {Invocation::Action::version};
  if (take("--help") || take("-h") || take_first("help"))
    invocation.action = Invocation::Action::help;
  invocation.compare = take_first("compare");
  if (words.empty() && invocation.action == Invocation::Action::help) return invocation;
  if (words.empty()) {
    throw UsageError(fmt::format("name a command: {}{}", fmt::join(names_of(commands()), ", "),
                                 invocation.compare ? "" : ", compare"));
  }
  invocation.command = &command_named(words.front());
  words.erase(words.begin());
  if (invocation.action == Invocation::Action::run) read_settings(invocation, words);
  return invocation;
}

std::vector<std::string> values_of(const Option& option, const std::string& value, bool compare) {
  std::vector<std::string> words;
  std::string_view rest = value;
  if (takes_list(option, compare)) {
    for (std::size_t comma = 0; (comma = rest.find(',')) != rest.npos;
         rest.remove_prefix(comma + 1)) {
      words.emplace_back(trimmed(rest.substr(0, comma)));
    }
    rest = trimmed(rest);
  }
  words.emplace_back(rest);
  for (std::string& word : words) {
    if (option.is<takes::Choice>()) word = lower_case(word);
    check_value(option, word);
  }
  return words;
}

std::string command_line_of(const Command& command, const Settings& settings) {
  std::string line = "normprod " + command.name;
  for (const Path& operand : settings.operands) {
    line += ' ' + shell_word((operand.string().starts_with('-') ? "./" : "") + operand.string());
  }
  for (const Option& option : command.all_options()) {
    if (!settings.from_user(option.name) || option.name == "config") continue;
    const std::string flag = option.name == "output" ? " -o" : " --" + option.name;
    for (const std::string& word : settings.all(option.name)) {
      if (!option.is<takes::Nothing>()) {
        line += flag + ' ' + shell_word(word);
      } else if (word == "true") {
        line += flag;
      }
    }
  }
  return line;
}

}  // namespace normprod::app
