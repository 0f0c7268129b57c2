#include "grid/workspace.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

namespace normprod::grid {

void* Workspace::reserve(Buffer<std::byte>& array, std::size_t bytes) {
  if (array.size() < bytes) {
    array = Buffer<std::byte>();  // Frees first, to keep the peak low.
    array.resize(bytes);
  }
  return array.data();
}

void* Workspace::take_bytes(std::size_t bytes) {
  if (taken_ == arrays_.size()) arrays_.emplace_back();
  return reserve(arrays_[taken_++], bytes);
}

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
