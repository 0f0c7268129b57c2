#pragma once

#include <shared_mutex>

// A forked child inherits TBB's locks and its count of workers, but not the workers. So they are
// ended before a fork, and each process starts its own again when it needs them.

namespace normprod::python {

/// Keeps the workers from being ended under a job. The child of such a fork works on one thread.
class UsingThreads {
 public:
  UsingThreads();

 private:
  std::shared_lock<std::shared_mutex> lock_;
};

void before_fork();
void after_fork(bool in_child);

}  // namespace normprod::python
