#pragma once

#include "commands/command.h"

namespace normprod::app {

/// `compare`, in the form of a command, for the help and the manual. It cannot be opened.
const Command& compare_description();

/// Prepares one job, solves it for each ε and entropy, and writes the page, sheet and reports.
Comparison compare(const Request& request, const Progress& progress);

}  // namespace normprod::app
