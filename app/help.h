#pragma once

#include "command.h"

#include <string>

namespace normprod::app {

/// "-o, --output FILE".
std::string synopsis(const Option& option);
/// "normprod stereo LEFT RIGHT [options]".
std::string synopsis(const Command& command);

std::string program_help();
std::string command_help(const Command& command);

}  // namespace normprod::app
