#include "graph/messages/schedule.h"

#include <tbb/parallel_for.h>

#include <bit>
#include <cstdint>
#include <numeric>

namespace normprod::graph {
namespace {

/// Below this much work, waking other threads costs more than it saves.
constexpr std::size_t least_parallel_work = 1 << 15;
/// About a tenth of a second's work, at most, passes between two stop checks.
constexpr std::size_t most_phase_work = 1 << 23;

/// Gives each block the first colour that none of its resources has yet, 64 colours at a time.
std::vector<int> colour_blocks(const Groups<int>& blocks, const Groups<int>& resources,
                               int resource_count) {
  std::vector<int> colours(blocks.key_count());
  std::vector<int> waiting(colours.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  for (int first_colour = 0; !waiting.empty(); first_colour += 64) {
    std::vector<std::uint64_t> colours_at(resource_count);
    std::erase_if(waiting, [&](int block) {
      std::uint64_t taken = 0;
      for (const int item : blocks[block]) {
        for (const int resource : resources[item]) taken |= colours_at[resource];
      }
      const int free = std::countr_one(taken);
      if (free == 64) return false;
      for (const int item : blocks[block]) {
        for (const int resource : resources[item]) colours_at[resource] |= std::uint64_t{1} << free;
      }
      colours[block] = first_colour + free;
      return true;
    });
  }
  return colours;
}

}  // namespace

Schedule::Schedule(const Groups<int>& resources, int resource_count,
                   const std::vector<std::size_t>& work)
    : work_(std::reduce(work.begin(), work.end())) {
  constexpr std::size_t large_block = 4096;
  constexpr std::size_t small_block = 256;
  plan(resources, resource_count, work, large_block);
  // Where the numbering has no locality, large blocks all collide.
  const bool starved = work_ < phase_work_.size() * 4 * least_parallel_work;
  if (starved && work_ > 16 * least_parallel_work) {
    plan(resources, resource_count, work, small_block);
  }
}

Schedule::Schedule(const std::vector<int>& order, std::size_t work)
    : blocks_(1,
              [&](auto add) {
                for (const int item : order) add(0, item);
              }),
      phases_(1, [](auto add) { add(0, 0); }),
      phase_work_{0},
      work_(work) {}

void Schedule::plan(const Groups<int>& resources, int resource_count,
                    const std::vector<std::size_t>& work, std::size_t block_work) {
  std::vector<int> block_of(work.size());
  std::vector<std::size_t> block_works;
  for (std::size_t item = 0; item < work.size(); ++item) {
    if (work[item] == 0) continue;
    if (block_works.empty() || block_works.back() >= block_work) block_works.push_back(0);
    block_works.back() += work[item];
    block_of[item] = static_cast<int>(block_works.size()) - 1;
  }
  const int block_count = static_cast<int>(block_works.size());
  blocks_ = {block_count, [&](auto add) {
               for (int item = 0; item < std::ssize(work); ++item) {
                 if (work[item] > 0) add(block_of[item], item);
               }
             }};

  const std::vector<int> colours = colour_blocks(blocks_, resources, resource_count);
  const Groups<int> by_colour(block_count, [&](auto add) {
    for (int block = 0; block < block_count; ++block) add(colours[block], block);
  });
  std::vector<int> phase_of(block_count);
  phase_work_.clear();
  for (int colour = 0; colour < block_count; ++colour) {
    for (const int block : by_colour[colour]) {
      if (block == by_colour[colour].front() || phase_work_.back() >= most_phase_work) {
        phase_work_.push_back(0);
      }
      phase_work_.back() += block_works[block];
      phase_of[block] = static_cast<int>(phase_work_.size()) - 1;
    }
  }
  phases_ = {static_cast<int>(phase_work_.size()), [&](auto add) {
               for (int block = 0; block < block_count; ++block) add(phase_of[block], block);
             }};
}

void Schedule::run(const Visit& visit, const Progress& progress, bool backward) const {
  std::size_t unchecked_work = 0;
  for (int step = 0; step < phases_.key_count(); ++step) {
    if (unchecked_work >= most_phase_work) {
      if (progress.stopped()) return;
      unchecked_work = 0;
    }
    const int phase = backward ? phases_.key_count() - 1 - step : step;
    const std::span<const int> blocks = phases_[phase];
    if (phase_work_[phase] < least_parallel_work) {
      for (const int block : blocks) visit(blocks_[block]);
    } else {
      tbb::parallel_for(std::size_t{0}, blocks.size(),
                        [&](std::size_t k) { visit(blocks_[blocks[k]]); });
    }
    unchecked_work += phase_work_[phase];
  }
}

}  // namespace normprod::graph
