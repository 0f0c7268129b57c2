#include "cli/command_line.h"

#include "commands/compare.h"

#include <fmt/format.h>
#include <normprod/core/require.h>
#include <normprod/jobs/config.h>

#include <algorithm>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <cctype>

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

Request read_request(const Command& command, bool compare, const std::vector<std::string>& words) {
  Request request{&command, {}, Settings(vocabularies()[&command - commands().data()], compare)};
  Settings& settings = request.settings;
  const po::options_description known = describe(request.options());
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    for (const po::option& word :
         po::command_line_parser(words).options(known).style(style).run().options) {
      const std::string value = word.value.empty() ? "true" : word.value.front();
      if (word.position_key >= 0) {
        request.operands.emplace_back(value);
      } else {
        require<UsageError>(!value.starts_with("--"), "--{} needs a value", word.string_key);
        settings.give(word.string_key, value);
      }
    }
  } catch (const po::unknown_option& error) {
    const std::string typed = error.get_option_name().substr(0, error.get_option_name().find('='));
    const std::string bare = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
    throw UsageError(
        fmt::format("{} has no option {}{}", command.name, typed,
                    suggestion(bare, names_of(request.options()), settings.vocabulary().spell)));
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
  if (const auto config = request.path("config"))
    apply_config(TextFile(*config), vocabularies(), settings);
  return request;
}

/// `word`, quoted if a POSIX shell would otherwise change it.
std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("+,-./:=@_").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

Invocation parse_command_line(std::vector<std::string> words) {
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
  if (take("--version")) return ShowVersion{};
  const bool help = take("--help") || take("-h") || take_first("help");
  const bool compare = take_first("compare");
  require<UsageError>(help || !words.empty(), "name a command: {}{}",
                      fmt::to_string(fmt::join(names_of(commands()), ", ")),
                      compare ? "" : ", compare");
  const Command* command = words.empty() ? nullptr : &command_named(words.front());
  if (help || command == nullptr) return ShowHelp{compare ? &compare_description() : command};
  return read_request(*command, compare, {words.begin() + 1, words.end()});
}

po::options_description describe(const Options& options, const std::string& title) {
  constexpr unsigned line_width = 80;
  constexpr unsigned help_width = 54;
  po::options_description description(title, line_width, help_width);
  for (const Option& option : options) {
    const std::string names = option.name + (option.name == "output" ? ",o" : "");
    if (option.is<takes::Nothing>()) {
      description.add_options()(names.c_str(), option.help.c_str());
    } else {
      description.add_options()(names.c_str(),
                                po::value<std::string>()->value_name(option.placeholder),
                                option.help.c_str());
    }
  }
  return description;
}

std::string command_line_of(const Request& request) {
  const Settings& settings = request.settings;
  std::string line = "normprod " + request.command->name;
  for (const Path& operand : request.operands) {
    line += ' ' + shell_word((operand.string().starts_with('-') ? "./" : "") + operand.string());
  }
  for (const Option& option : request.options()) {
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
