#pragma once

#include "scratch.h"

#include <cstddef>
#include <functional>
#include <memory>
#include <numeric>
#include <vector>

namespace normprod::grid {

/// One thread's temporary arrays. A task that takes the same arrays as the task before it gets the
/// same memory, so sweeps allocate nothing.
class Workspace {
 public:
  /// Uninitialised, and valid until the task ends.
  template <class T>
  T* take(std::size_t count) {
    if (taken_ == arrays_.size()) arrays_.emplace_back();
    return arrays_[taken_++].take<T>(count);
  }

  /// The same for the one array that may be far larger than the rest, so that only it grows.
  template <class T>
  T* take_largest(std::size_t count) {
    return largest_.take<T>(count);
  }

  void begin_task() { taken_ = 0; }

 private:
  std::vector<Scratch> arrays_;
  Scratch largest_;
  std::size_t taken_ = 0;
};

/// Runs independent tasks on TBB's threads, each with its thread's workspace.
class Workers {
 public:
  Workers();
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  void for_each(int count, const std::function<void(int, Workspace&)>& task);

  /// Adds the results in the order of the tasks, so the total is the same on any thread count.
  template <class Task, class Sum = std::invoke_result_t<Task, int, Workspace&>>
  Sum sum(int count, const Task& task) {
    std::vector<Sum> terms(count);
    for_each(count, [&](int index, Workspace& own) { terms[index] = task(index, own); });
    return std::accumulate(terms.begin(), terms.end(), Sum{});
  }

 private:
  struct Workspaces;
  std::unique_ptr<Workspaces> workspaces_;
};

}  // namespace normprod::grid
