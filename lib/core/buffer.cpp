#include <normprod/core/buffer.h>

#include <sys/mman.h>

#include <cstdlib>

namespace normprod::detail {

void* allocate_pages(std::size_t bytes) {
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

void release_pages(void* memory) noexcept { std::free(memory); }

}  // namespace normprod::detail
