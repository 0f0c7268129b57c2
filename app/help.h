#pragma once

#include "command.h"

#include <string>

namespace normprod::app {

/// `compare`, in the form of a command, for the help and the manual. It cannot be opened.
const Command& compare_description();

/// "-o, --output FILE".
std::string synopsis(const Option& option);
/// "normprod stereo LEFT RIGHT [options]".
std::string synopsis(const Command& command);

std::string program_help();
std::string command_help(const Command& command);

}  // namespace normprod::app
