#include <normprod/core/page_heap.h>

#include <algorithm>
#include <cstring>
#include <functional>

namespace normprod {

// A block's size stands before it.

void* PageHeap::allocate(std::size_t bytes) {
  const std::size_t size = (bytes / alignment + 2) * alignment;
  const std::lock_guard lock(mutex_);
  const auto gap =
      std::ranges::find_if(gaps_, [&](const auto& each) { return each.second >= size; });
  if (gap == gaps_.end()) return nullptr;
  std::byte* const block = gap->first;
  if (gap->second > size) gaps_.emplace(block + size, gap->second - size);
  gaps_.erase(gap);
  std::memcpy(block, &size, sizeof size);
  return block + alignment;
}

bool PageHeap::release(void* memory) {
  const std::less<const void*> below;
  if (below(memory, range_.data()) || !below(memory, range_.data() + range_.size())) return false;
  std::byte* const block = static_cast<std::byte*>(memory) - alignment;
  std::size_t size = 0;
  std::memcpy(&size, block, sizeof size);

  const std::lock_guard lock(mutex_);
  if (const auto after = gaps_.extract(block + size)) size += after.mapped();
  const auto gap = gaps_.emplace(block, size).first;
  if (gap == gaps_.begin()) return true;
  if (const auto before = std::prev(gap); before->first + before->second == block) {
    before->second += size;
    gaps_.erase(gap);
  }
  return true;
}

}  // namespace normprod
