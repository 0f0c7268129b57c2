#pragma once

#include "commands/command.h"

namespace normprod::app {

/// Checks the output paths, does one job, and writes its files and reports, all or none. Prints
/// nothing, so that a batch can call it for each item.
Report run_job(const Request& request, const Progress& progress);

/// Prints each on standard error.
void print_warnings(const std::vector<std::string>& warnings);

/// For the user: its own message, unless it only says that an allocation failed.
const char* cause_of(const std::exception& error);

std::vector<Path> outputs_of(const Request& request);

// The steps that comparisons share with single runs.

/// Throws unless the operands are as many as the command takes, and each output can be written
/// and is neither an input nor another output.
void check_files(const Request& request);

/// The --report files with this extension.
std::vector<Path> reports_named(const Settings& settings, std::string_view extension);

/// Does `work`. Where a job complains of an input, it throws a FileError that names its file.
void naming_files(const Request& request, const std::function<void()>& work);

/// Adds the inputs' names and the command line.
void sign(Report& report, const Request& request);

}  // namespace normprod::app
