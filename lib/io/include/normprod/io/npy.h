#pragma once

#include <normprod/io/output_files.h>
#include <normprod/model/grid_mrf.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace normprod {

using Shape = std::vector<std::size_t>;

struct NpyArray {
  Shape shape;
  /// In C order, in the narrowest type that holds every value exactly.
  Numbers numbers;
};

/// Reads NumPy's format: any real type, either byte order, C or Fortran order. Throws FileError.
NpyArray read_npy(const Path& path);

/// Numbers in memory and in the machine's byte order, as `read_npy` would hold them. `kind` is
/// NumPy's: 'u', 'i' or 'f'. Nothing if they are in that type already. Throws
/// std::invalid_argument.
std::optional<Numbers> narrowed(char kind, std::size_t size, std::span<const std::byte> bytes);

/// Reads and checks the header alone.
Shape read_npy_shape(const Path& path);

void write_npy(OutputFiles& files, const Path& path, const Shape& shape,
               std::span<const std::int32_t> values);
void write_npy(OutputFiles& files, const Path& path, const Shape& shape,
               std::span<const float> values);

}  // namespace normprod
