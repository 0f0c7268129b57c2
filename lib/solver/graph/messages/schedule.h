#pragma once

#include "graph/groups.h"
#include "monitor.h"

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace normprod::graph {

/// An order of visits that gives the same result on any number of threads. Runs of consecutive
/// items form blocks, which keeps memory access local, and blocks that share no resource run at
/// the same time.
class Schedule {
 public:
  /// Takes a block's items, which it must visit one after another.
  using Visit = std::function<void(std::span<const int> items)>;

  Schedule() = default;
  /// `resources[item]` lists what the item's visit uses, each below `resource_count`. `work[item]`
  /// is its cost in table entries; items with none are left out.
  Schedule(const Groups<int>& resources, int resource_count, const std::vector<std::size_t>& work);

  /// Just this order, on one thread.
  Schedule(const std::vector<int>& order, std::size_t work);

  void run(const Visit& visit, const Progress& progress, bool backward = false) const;
  std::size_t work() const { return work_; }

 private:
  void plan(const Groups<int>& resources, int resource_count, const std::vector<std::size_t>& work,
            std::size_t block_work);

  /// Each block's items.
  Groups<int> blocks_;
  /// Each phase's blocks, which are independent.
  Groups<int> phases_;
  std::vector<std::size_t> phase_work_;
  std::size_t work_ = 0;
};

}  // namespace normprod::graph
