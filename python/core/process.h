#pragma once

#include <nanobind/nanobind.h>

// What must happen to jobs and their workers when the process forks or exits.

namespace normprod::python {

/// Counts a job while it runs. It is made and destroyed with the GIL.
class RunningJob {
 public:
  /// Calls `check_for_exit`.
  RunningJob();
  RunningJob(const RunningJob&) = delete;
  RunningJob& operator=(const RunningJob&) = delete;
  ~RunningJob();
};

/// Raises SystemExit if another thread is ending the interpreter. Needs the GIL.
void check_for_exit();

void watch_forks_and_exit();

}  // namespace normprod::python
