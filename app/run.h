#pragma once

#include "command.h"

namespace normprod::app {

/// Checks the output paths, does one job, and writes its files and reports, all or none. Prints
/// nothing but progress, so that a batch can call it for each item.
Report run_job(const Command& command, const Settings& settings, const Progress& progress);

/// Prints each warning on standard error.
void print_warnings(const Report& report);

}  // namespace normprod::app
