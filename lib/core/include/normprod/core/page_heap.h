#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <span>

namespace normprod {

/// Hands out parts of one range of memory, the lowest that fits first. Any thread may use it.
class PageHeap {
 public:
  static constexpr std::size_t alignment = 64;

  /// `range` is aligned, and outlives this.
  explicit PageHeap(std::span<std::byte> range)
      : range_(range), gaps_{{range.data(), range.size()}} {}

  /// Null if no gap is large enough.
  void* allocate(std::size_t bytes);
  /// False if the memory is not from here.
  bool release(void* memory);

 private:
  std::span<std::byte> range_;
  std::mutex mutex_;
  std::map<std::byte*, std::size_t> gaps_;
};

/// From now on, large `Buffer`s come from a heap of this size while they fit. The process keeps
/// what it has touched of that, and so does not pay the kernel again for clearing it. Only the
/// first call counts.
void keep_freed_buffers(std::size_t bytes);

}  // namespace normprod
