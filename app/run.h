#pragma once

#include "command.h"

#include <chrono>

namespace normprod::app {

/// Checks the output paths, does one job, and writes its files and reports, all or none. Prints
/// nothing, so that a batch can call it for each item.
Report run_job(const Command& command, const Settings& settings, const Progress& progress);

/// Prints each on standard error.
void print_warnings(const std::vector<std::string>& warnings);

// The steps that comparisons share with single runs.

/// Throws unless the operands are as many as the command takes, and each output can be written
/// and is neither an input nor another output.
void check_files(const Command& command, const Settings& settings);

/// The --report files with this extension.
std::vector<Path> reports_named(const Settings& settings, std::string_view extension);

/// A job's defaults, with the user's settings over them.
SolveOptions solve_options(SolveOptions options, const Settings& settings);

/// Solves a prepared job with the user's settings over its defaults, and completes its report,
/// apart from the seconds.
Result solve_prepared(const Command& command, Job& job, const Settings& settings,
                      const Progress& progress);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace normprod::app
