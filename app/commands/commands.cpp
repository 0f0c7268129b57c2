#include "commands/command.h"

namespace normprod::app {

std::vector<std::string> Request::operand_names() const {
  return settings.has("layout") ? std::vector<std::string>{"FRAME"} : command->operands;
}

std::string_view Request::layout_hint() const {
  if (settings.has("layout")) return "; with --layout, one image holds both views";
  if (operands.size() != 1 || find_option(options(), "layout") == nullptr) return "";
  return "; if one image holds both views, give --layout side-by-side or top-bottom";
}

std::span<const Command> commands() {
  static const std::vector<Command> table{
      stereo_command(),
      denoise_command(),
      solve_command(),
  };
  return table;
}

std::span<const Vocabulary> vocabularies() {
  static const std::vector<Vocabulary> table = [] {
    std::vector<Vocabulary> all;
    for (const Command& command : commands()) {
      all.push_back({command.name, command.options + options_of_every_command(),
                     [](std::string_view name) { return "--" + std::string(name); }});
    }
    return all;
  }();
  return table;
}

Options options_of_every_command() {
  return Options{{"output", takes::Output{}, "FILE",
                  "Where the result goes. The extension picks the format. A text answer may go to "
                  "-, for standard output."},
                 {"report", takes::Output{}, "FILE",
                  "A report, as .json or as an .html page. May be given twice.", true}} +
         common_options() +
         Options{
             {"config", takes::Input{}, "FILE",
              "Settings in an INI file, under the long options' names. Flags override it."},
             {"quiet", takes::Nothing{}, "", "No progress and no summary. Warnings still show."}};
}

}  // namespace normprod::app
