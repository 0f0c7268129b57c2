#pragma once

#include "commands/command.h"

#include <string>

namespace normprod::app {

/// "normprod stereo LEFT RIGHT [options]".
std::string synopsis(const Command& command);

std::string program_help();
std::string command_help(const Command& command);

}  // namespace normprod::app
