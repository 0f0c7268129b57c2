#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

namespace normprod {

/// Converts `count` numbers of `size` bytes each between `order` and the machine's own, in place.
inline void convert_byte_order(void* numbers, std::size_t count, std::size_t size,
                               std::endian order) {
  if (order == std::endian::native) return;
  if (size == 1) return;
  auto* bytes = static_cast<std::byte*>(numbers);
  for (std::size_t at = 0; at < count * size; at += size) {
    std::reverse(bytes + at, bytes + at + size);
  }
}

}  // namespace normprod
