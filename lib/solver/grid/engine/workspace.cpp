#include "grid/engine/workspace.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

namespace normprod::grid {

struct Workers::Workspaces : tbb::enumerable_thread_specific<Workspace> {};

Workers::Workers() : workspaces_(std::make_unique<Workspaces>()) {}
Workers::~Workers() = default;

void Workers::for_each(int count, const std::function<void(int, Workspace&)>& task) {
  const auto run = [&](int index) {
    Workspace& workspace = workspaces_->local();
    workspace.begin_task();
    task(index, workspace);
  };
  tbb::parallel_for(0, count, run, tbb::simple_partitioner());
}

}  // namespace normprod::grid
