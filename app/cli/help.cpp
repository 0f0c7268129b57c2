#include "cli/help.h"

#include "cli/command_line.h"
#include "commands/compare.h"

#include <fmt/format.h>

#include <sstream>
#include <utility>

namespace normprod::app {
namespace {

std::string wrapped(const std::string& paragraph) {
  constexpr std::size_t line_width = 80;
  std::string lines;
  std::string line;
  std::istringstream words(paragraph);
  for (std::string word; words >> word;) {
    if (line.size() + 1 + word.size() > line_width) lines += std::exchange(line, "") + '\n';
    line += (line.empty() ? "" : " ") + word;
  }
  return lines + line + '\n';
}

std::string example_text(const Command::Example& example) {
  return fmt::format("  # {}\n  normprod {}\n", example.purpose, example.words);
}

}  // namespace

std::string synopsis(const Command& command) {
  return fmt::format("normprod {} {} [options]", command.name, fmt::join(command.operands, " "));
}

std::string program_help() {
  std::string list;
  std::string examples;
  const auto add = [&](const Command& command) {
    list += fmt::format("  {:<10}{}\n", command.name, command.summary);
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
  std::ostringstream text;
  text << "Usage: " << synopsis(command) << "\n\n"
       << wrapped(command.description) << '\n'
       << describe(command.options, "Options") << '\n';
  if (command.open != nullptr) {
    text << describe(options_of_every_command(), "Options of every command") << '\n';
  }
  text << "Examples:\n";
  for (const Command::Example& example : command.examples) text << example_text(example);
  return text.str();
}

}  // namespace normprod::app
