#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace normprod {

namespace detail {
void* allocate_pages(std::size_t bytes);
void release_pages(void* memory) noexcept;
}  // namespace detail

/// Gives memory that is aligned for any vector, on huge pages when large, and not cleared: first
/// touch is a large share of a short solve, and should happen once, on the thread that fills it.
template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class U>
  PageAllocator(const PageAllocator<U>& /*other*/) noexcept {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(detail::allocate_pages(count * sizeof(T)));
  }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { detail::release_pages(memory); }

  template <class U>
  void construct(U* place) noexcept {
    ::new (static_cast<void*>(place)) U;
  }

  bool operator==(const PageAllocator&) const = default;
};

/// A vector for large arrays of numbers. `Buffer<T>(count)` leaves them uninitialised.
template <class T>
using Buffer = std::vector<T, PageAllocator<T>>;

}  // namespace normprod
