#include "process.h"

#include <tbb/global_control.h>

#include <opencv2/core/utility.hpp>
#include <optional>
#include <thread>
#include <utility>

namespace normprod::python {
namespace {

namespace nb = nanobind;

// The GIL guards these.
int running_jobs = 0;
std::optional<std::thread::id> exiting_thread;
/// Set from before a fork until after it, if the workers were ended.
std::optional<int> opencv_threads;

/// A child inherits TBB's locks and its count of workers, but not the workers. So they are ended
/// first, and each process starts its own again. The child of a fork beside a job works on one
/// thread.
void before_fork() {
  if (running_jobs > 0) return;
  opencv_threads = cv::getNumThreads();
  cv::setNumThreads(0);  // OpenCV's own arena would keep them alive.
  tbb::task_scheduler_handle scheduler{tbb::attach()};
  tbb::finalize(scheduler, std::nothrow);
}

void after_fork() {
  if (const auto threads = std::exchange(opencv_threads, std::nullopt)) cv::setNumThreads(*threads);
}

void after_fork_in_child() {
  running_jobs = 0;
  after_fork();
}

/// Python kills a daemon thread that asks for the GIL too late, which no C++ frame survives.
void stop_jobs() {
  exiting_thread = std::this_thread::get_id();
  while (running_jobs > 0) {
    const nb::gil_scoped_release no_gil;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

RunningJob::RunningJob() {
  check_for_exit();
  ++running_jobs;
}

RunningJob::~RunningJob() { --running_jobs; }

void check_for_exit() {
  if (!exiting_thread || exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

void watch_forks_and_exit() {
  using namespace nb::literals;
  nb::module_::import_("os").attr("register_at_fork")(
      "before"_a = nb::cpp_function(before_fork),
      "after_in_parent"_a = nb::cpp_function(after_fork),
      "after_in_child"_a = nb::cpp_function(after_fork_in_child));
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(stop_jobs));
}

}  // namespace normprod::python
