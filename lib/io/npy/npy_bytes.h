#pragma once

#include <normprod/io/npy.h>

#include <bit>
#include <string>
#include <string_view>

/// NPY files in memory. The parsers throw FormatError.
namespace normprod {

constexpr std::string_view npy_signature = "\x93NUMPY";
/// NumPy's own reader stops at 10,000.
constexpr std::size_t longest_npy_header = 1 << 16;

struct NpyHeader {
  /// As in NumPy's type codes: 'b' for bool, 'i', 'u' or 'f'.
  char kind = 'f';
  /// Bytes in each number.
  std::size_t size = 0;
  std::endian order = std::endian::native;
  bool fortran_order = false;
  Shape shape;
  std::size_t count = 0;
  /// Of the first number in the file.
  std::size_t offset = 0;
  /// The numbers can be used where they lie, so they are read only into another type.
  bool in_place = false;
};

/// Checks too that a file of `file_bytes` holds every number.
NpyHeader parse_npy_header(std::string_view start, std::size_t file_bytes);

/// For numbers in C order and the machine's byte order.
std::string format_npy_header(char kind, std::size_t size, const Shape& shape);

NpyArray parse_npy(std::string_view bytes);

}  // namespace normprod
