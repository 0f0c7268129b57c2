#pragma once

#include "file/format_error.h"

#include <normprod/core/require.h>

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

// The fields of binary headers.

namespace normprod::codecs {

/// Throws FormatError if they are not all there.
inline std::string_view bytes_at(std::string_view bytes, std::uint64_t offset,
                                 std::uint64_t count) {
  require<FormatError>(offset <= bytes.size() && count <= bytes.size() - offset,
                       "the file is truncated or damaged");
  return bytes.substr(offset, count);
}

inline std::uint64_t integer_at(std::string_view bytes, std::uint64_t offset, int size,
                                std::endian order) {
  const std::string_view field = bytes_at(bytes, offset, size);
  std::uint64_t value = 0;
  for (int k = 0; k < size; ++k) {
    value =
        value << 8 | static_cast<std::uint8_t>(field[order == std::endian::big ? k : size - 1 - k]);
  }
  return value;
}

inline std::string integer_bytes(std::uint64_t value, int size, std::endian order) {
  std::string field(size, '\0');
  for (int k = 0; k < size; ++k, value >>= 8) {
    field[order == std::endian::big ? size - 1 - k : k] = static_cast<char>(value);
  }
  return field;
}

}  // namespace normprod::codecs
