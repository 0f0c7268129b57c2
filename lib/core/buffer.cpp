#include <normprod/core/buffer.h>

#include <normprod/core/page_heap.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>

namespace normprod {
namespace {

/// The system's allocator keeps smaller blocks by itself.
constexpr std::size_t least_kept_bytes = 32 << 10;
/// Never destroyed, as a buffer may outlive any other object.
std::atomic<PageHeap*> heap = nullptr;

void* fresh_pages(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  // Clearing one huge page takes as long as faulting in a quarter of it in small ones.
  const std::size_t alignment = bytes >= huge_page / 4 ? huge_page : cache_line;
  const std::size_t size = (bytes / alignment + 1) * alignment;
  void* memory = std::aligned_alloc(alignment, size);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) madvise(memory, size, MADV_HUGEPAGE);  // A hint: it may fail.
#endif
  return memory;
}

}  // namespace

void keep_freed_buffers(std::size_t bytes) {
  static auto* const first = new PageHeap({static_cast<std::byte*>(fresh_pages(bytes)), bytes});
  heap = first;
}

void* detail::allocate_pages(std::size_t bytes) {
  PageHeap* const own = heap;
  void* const kept = own != nullptr && bytes >= least_kept_bytes ? own->allocate(bytes) : nullptr;
  return kept != nullptr ? kept : fresh_pages(bytes);
}

void detail::release_pages(void* memory) noexcept {
  if (PageHeap* const own = heap; own == nullptr || !own->release(memory)) std::free(memory);
}

}  // namespace normprod
