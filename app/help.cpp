#include "help.h"

#include "compare.h"

#include <fmt/format.h>

#include <sstream>
#include <utility>

namespace normprod::app {
namespace {

constexpr std::size_t line_width = 80;

/// `text` in lines that start at column `indent`, the first of them after `heading`.
std::string wrapped(const std::string& heading, const std::string& text, std::size_t indent) {
  std::string lines;
  std::string line = heading;
  const auto end_line = [&] { lines += std::exchange(line, "") + '\n'; };
  if (!heading.empty() && heading.size() + 2 > indent) end_line();
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line.size() > indent && line.size() + 1 + word.size() > line_width) end_line();
    line.resize(line.size() <= indent ? indent : line.size() + 1, ' ');
    line += word;
  }
  end_line();
  return lines;
}

std::string option_list(std::string_view title, const Options& options) {
  std::string text = fmt::format("\n{}:\n", title);
  for (const Option& option : options) text += wrapped("  " + synopsis(option), option.help, 26);
  return text;
}

std::string example_text(const Command::Example& example) {
  return fmt::format("  # {}\n  normprod {}\n", example.purpose, example.words);
}

}  // namespace

std::string synopsis(const Option& option) {
  return fmt::format("{}--{}{}{}", option.name == "output" ? "-o, " : "", option.name,
                     option.placeholder.empty() ? "" : " ", option.placeholder);
}

std::string synopsis(const Command& command) {
  return fmt::format("normprod {} {} [options]", command.name, fmt::join(command.operands, " "));
}

std::string program_help() {
  std::string list;
  std::string examples;
  const auto add = [&](const Command& command) {
    list += wrapped("  " + command.name, command.summary, 12);
    examples += example_text(command.examples.front());
  };
  for (const Command& command : commands()) add(command);
  add(compare_description());
  return fmt::format(
      "normprod computes disparity maps, denoises images and solves graphical models,\n"
      "and says how near to optimal each answer is.\n\n"
      "Usage: normprod COMMAND INPUT... [options]\n\nCommands:\n{}\nExamples:\n{}\n"
      "'normprod COMMAND --help' lists a command's options; --version names this build.\n",
      list, examples);
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("Usage: {}\n\n{}", synopsis(command), wrapped("", command.description, 0));
  text += option_list("Options", command.options);
  if (command.open != nullptr) text += option_list("Options of every command", common_options());
  text += "\nExamples:\n";
  for (const Command::Example& example : command.examples) text += example_text(example);
  return text;
}

}  // namespace normprod::app
