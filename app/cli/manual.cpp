// Writes the man page and the bash completion from the table of commands, at build time.

#include "cli/help.h"
#include "commands/compare.h"

#include <fmt/format.h>

namespace normprod::app {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";  // So that no text is taken for a request.
  for (const char letter : text) {
    escaped += letter == '-'    ? "\\-"
               : letter == '\\' ? "\\e"
               : letter == '^'  ? "\\(ha"
                                : std::string(1, letter);
  }
  return escaped;
}

std::string synopsis(const Option& option) {
  return fmt::format("{}--{}{}{}", option.name == "output" ? "-o, " : "", option.name,
                     option.placeholder.empty() ? "" : " ", option.placeholder);
}

std::string man_options(const Options& options) {
  std::string text;
  for (const Option& option : options) {
    text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(synopsis(option)), roff(option.help));
  }
  return text;
}

std::string man_page() {
  std::vector<Command> all(commands().begin(), commands().end());
  all.push_back(compare_description());
  std::string synopses;
  std::string sections;
  std::string examples;
  for (const Command& command : all) {
    synopses += roff(synopsis(command)) + '\n';
    sections += fmt::format(".SS {}\n{}\n{}", command.name, roff(command.description),
                            man_options(command.options));
    for (const Command::Example& example : command.examples) {
      examples +=
          fmt::format(".TP\n{}:\n{}\n", roff(example.purpose), roff("normprod " + example.words));
    }
  }
  return fmt::format(R"(.\" -*- coding: UTF-8 -*-
.TH NORMPROD 1 "" "normprod {}" "User Commands"
.SH NAME
normprod \- stereo, denoising and graphical models, with a certified gap
.SH SYNOPSIS
.nf
{}.fi
.SH DESCRIPTION
normprod builds a Markov random field from its input, and solves it by norm-product belief
propagation. With each result it gives the energy, and a lower bound on the least energy there is.
A run that fails leaves existing files as they were. Ctrl-C writes the best result so far.
.SH COMMANDS
{}.SH OPTIONS OF EVERY COMMAND
{}.SH EXIT STATUS
0 for a result, 1 for bad input or a failed write, 2 for wrong usage.
.SH EXAMPLES
{})",
                     NORMPROD_VERSION, synopses, sections, man_options(options_of_every_command()),
                     examples);
}

/// Branches of a `case` on "COMMAND PREVIOUS-WORD".
std::string completion_cases(const Command& command) {
  std::string cases;
  const Options options = command.options + options_of_every_command();
  for (const Option& option : options) {
    const std::string pattern = fmt::format("    '{} --{}') ", command.name, option.name);
    if (const auto* choice = std::get_if<takes::Choice>(&option.value)) {
      cases += fmt::format("{}words='{}' ;;\n", pattern, fmt::join(choice->words, " "));
    }
  }
  return cases + fmt::format("    '{} '*) [[ $2 == -* ]] && words='--help --{}' ;;\n", command.name,
                             fmt::join(names_of(options), " --"));
}

std::string bash_completion() {
  std::string cases;
  for (const Command& command : commands()) cases += completion_cases(command);
  return fmt::format(
      R"sh(# Bash completion for normprod. Where no word fits, the shell offers files.
_normprod() {{
  local at=1 words=
  [[ ${{COMP_WORDS[1]}} == compare ]] && ((COMP_CWORD > 1)) && at=2
  if ((COMP_CWORD == at)); then
    words='{}'
    ((at == 1)) && words+=' compare --help --version'
  else
    case "${{COMP_WORDS[at]}} $3" in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _normprod normprod
)sh",
      fmt::join(names_of(commands()), " "), cases);
}

}  // namespace
}  // namespace normprod::app

int main() try {
  normprod::OutputFiles files;
  files.add("normprod.1", normprod::app::man_page());
  files.add("normprod.bash", normprod::app::bash_completion());
  files.commit();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
