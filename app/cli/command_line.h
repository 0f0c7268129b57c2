#pragma once

#include "commands/command.h"

#include <boost/program_options/options_description.hpp>
#include <string>
#include <variant>
#include <vector>

namespace normprod::app {

struct ShowVersion {};
struct ShowHelp {
  /// Null for the program's own.
  const Command* topic = nullptr;
};
using Invocation = std::variant<Request, ShowHelp, ShowVersion>;

/// `words` are those after the program's name. Reads the config file that they name. Throws
/// UsageError.
Invocation parse_command_line(std::vector<std::string> words);

/// The options as Boost takes them, to split the words and to lay out the help. The values stay
/// text: `Settings` checks them for every front end.
boost::program_options::options_description describe(const Options& options,
                                                     const std::string& title = {});

/// A shell command that repeats the request, and needs no config file.
std::string command_line_of(const Request& request);

}  // namespace normprod::app
