#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <type_traits>
#include <vector>

// Parallel loops over pieces of a fixed size, so that no result depends on the thread count.

namespace normprod {

constexpr std::size_t chunk_size = 4096;

/// Calls `task(first, end)` on pieces that cover 0 … count − 1.
template <class Task>
void for_each_chunk(std::size_t count, const Task& task) {
  tbb::parallel_for(std::size_t{0}, count, chunk_size,
                    [&](std::size_t first) { task(first, std::min(count, first + chunk_size)); });
}

/// What it returns for each piece, in order. There is always one, though it may be empty.
template <class Task, class Result = std::invoke_result_t<Task, std::size_t, std::size_t>>
std::vector<Result> map_chunks(std::size_t count, const Task& task) {
  if (count == 0) return {task(0, 0)};
  std::vector<Result> results((count + chunk_size - 1) / chunk_size);
  for_each_chunk(count, [&](std::size_t first, std::size_t end) {
    results[first / chunk_size] = task(first, end);
  });
  return results;
}

template <class Sum, class Task>
Sum sum_chunks(std::size_t count, const Task& task) {
  const auto terms = map_chunks(count, task);
  return std::accumulate(terms.begin(), terms.end(), Sum{});
}

}  // namespace normprod
