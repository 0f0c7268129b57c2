#pragma once

#include "command.h"
#include "progress_bar.h"

namespace normprod::app {

/// `compare`, in the form of a command, for the help and the manual. It cannot be opened.
const Command& compare_description();

/// Prepares one job, solves it for each ε and entropy, and writes the page, sheet and reports.
std::vector<Report> compare(const Command& command, const Settings& settings, ProgressBar& bar);

}  // namespace normprod::app
