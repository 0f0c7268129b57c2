#include "fork.h"

#include <tbb/global_control.h>

#include <memory>
#include <opencv2/core/utility.hpp>
#include <optional>
#include <utility>

namespace normprod::python {
namespace {

std::shared_mutex workers;
/// Set from before a fork until after it, if the workers were ended. The GIL guards it.
std::optional<int> opencv_threads;

}  // namespace

UsingThreads::UsingThreads() : lock_(workers) {}

void before_fork() {
  if (!workers.try_lock()) return;
  opencv_threads = cv::getNumThreads();
  cv::setNumThreads(0);  // OpenCV's own arena would keep them alive.
  tbb::task_scheduler_handle scheduler{tbb::attach()};
  tbb::finalize(scheduler, std::nothrow);
}

void after_fork(bool in_child) {
  const std::optional<int> threads = std::exchange(opencv_threads, std::nullopt);
  if (threads) cv::setNumThreads(*threads);
  if (in_child) {
    std::construct_at(&workers);  // Whoever held it stayed behind.
  } else if (threads) {
    workers.unlock();
  }
}

}  // namespace normprod::python
