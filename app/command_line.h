#pragma once

#include "command.h"

#include <string>
#include <vector>

namespace normprod::app {

/// What the program was asked to do.
struct Invocation {
  enum class Action { run, help, version };

  Action action = Action::run;
  /// Null only for the program's own help and version, and for the help of `compare`.
  const Command* command = nullptr;
  /// `compare` stood before the command.
  bool compare = false;
  Settings settings;
};

/// `words` are those after the program's name. Reads the config file and the preset that they
/// name. Throws UsageError.
Invocation parse_command_line(std::vector<std::string> words);

/// The checked words that one value of `option` stands for: itself, or under `compare` the items
/// of a list of ε or of entropies.
std::vector<std::string> values_of(const Option& option, const std::string& value, bool compare);

/// A shell command that runs `command` with these settings, and needs no config file.
std::string command_line_of(const Command& command, const Settings& settings);

}  // namespace normprod::app
