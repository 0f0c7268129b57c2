#include <normprod/io/npy.h>

#include "file/byte_order.h"
#include "file/format_error.h"
#include "file/input_file.h"
#include "npy/npy_bytes.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

namespace normprod {
namespace {

/// Copies bytes from an offset in the file. Any thread may call it.
using ReadAt = std::function<void(std::size_t offset, void* bytes, std::size_t count)>;

/// Small enough to be converted while still in cache. Mapping the file instead would count all of
/// it as the program's memory.
constexpr std::size_t block_bytes = 1 << 18;

/// False if a value changed. It has no branches, so that compilers vectorise it.
template <class To, class From>
bool convert_exactly(const From* from, To* __restrict to, std::size_t count) {
  using Limits = std::numeric_limits<To>;
  int changed = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const From value = from[k];
    if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
      to[k] = static_cast<To>(static_cast<std::make_unsigned_t<From>>(value));
      changed |= std::cmp_not_equal(to[k], value);
    } else if constexpr (std::is_integral_v<To>) {
      const From positive = value > 0 ? value : 0;  // NaN too becomes 0.
      const auto whole = static_cast<int>(positive < Limits::max() ? positive : Limits::max());
      to[k] = static_cast<To>(whole);
      changed |= static_cast<From>(whole) != value;
    } else if constexpr (std::is_integral_v<From>) {
      to[k] = static_cast<To>(value);
      changed |= std::abs(to[k]) >= static_cast<To>(std::int64_t{1} << Limits::digits);
    } else {
      to[k] = static_cast<To>(value);
      changed |= std::islessgreater(to[k], value);
    }
  }
  return changed == 0;
}

/// IEEE 754's binary16, which C++20 lacks.
struct Half {
  std::uint16_t bits;

  operator float() const {
    const std::uint32_t magnitude = (bits & 0x7FFFU) << 13;
    const bool finite = (bits & 0x7C00) != 0x7C00;
    // The product moves the exponent's bias from 15 to 127, for subnormal numbers too.
    const float value =
        std::bit_cast<float>(finite ? magnitude : magnitude | 0x7F800000) * 0x1p112F;
    return (bits & 0x8000) != 0 ? -value : value;
  }
};

template <class To>
bool convert_exactly(const Half* from, To* to, std::size_t count) {
  const std::vector<float> widened(from, from + count);
  return convert_exactly(widened.data(), to, count);
}

/// Fortran order is C order with the axes reversed. Reordering the narrowed numbers moves least.
template <class T>
Buffer<T> to_c_order(const Buffer<T>& stored, const Shape& shape) {
  Buffer<T> numbers(stored.size());
  const std::size_t first = shape.front();
  const std::size_t last = shape.back();
  const std::size_t middle = stored.size() / first / last;
  tbb::parallel_for(std::size_t{0}, middle, [&](std::size_t stored_middle) {
    std::size_t c_middle = 0;
    for (std::size_t axis = 1, rest = stored_middle; axis + 1 < shape.size(); ++axis) {
      c_middle = c_middle * shape[axis] + rest % shape[axis];
      rest /= shape[axis];
    }
    for (std::size_t i = 0; i < first; ++i) {
      for (std::size_t k = 0; k < last; ++k) {
        numbers[(i * middle + c_middle) * last + k] =
            stored[(k * middle + stored_middle) * first + i];
      }
    }
  });
  return numbers;
}

/// Gives up at the first value that `To` cannot hold, which is nearly always in the first blocks.
template <class To, class From>
bool try_reading_as(const NpyHeader& header, const ReadAt& read, Numbers& result) {
  if (std::is_same_v<To, From> && header.in_place) return true;
  constexpr std::size_t block = block_bytes / sizeof(From);
  // Nothing is wider than double, so a long double is rounded.
  constexpr bool may_round = std::is_same_v<To, double> && !std::is_integral_v<From>;
  Buffer<To> numbers(header.count);
  tbb::enumerable_thread_specific<std::vector<From>> scratch(
      [&] { return std::vector<From>(std::min(block, header.count)); });
  std::atomic<bool> exact = true;
  tbb::parallel_for(std::size_t{0}, header.count, block, [&](std::size_t first) {
    if (!exact) return;
    const std::size_t count = std::min(block, header.count - first);
    From* const stored = scratch.local().data();
    read(header.offset + first * sizeof(From), stored, count * sizeof(From));
    convert_byte_order(stored, count, sizeof(From), header.order);
    if (!convert_exactly(stored, &numbers[first], count) && !may_round) exact = false;
  });
  if (!exact) return false;
  const bool transposed = header.fortran_order && header.shape.size() > 1;
  result = transposed ? to_c_order(numbers, header.shape) : std::move(numbers);
  return true;
}

template <class From>
Numbers read_narrowest(const NpyHeader& header, const ReadAt& read) {
  if (sizeof(From) != header.size) throw FormatError("this machine has no 16-byte floats");
  Numbers numbers;
  if (try_reading_as<std::uint8_t, From>(header, read, numbers) ||
      try_reading_as<std::uint16_t, From>(header, read, numbers) ||
      try_reading_as<float, From>(header, read, numbers) ||
      try_reading_as<double, From>(header, read, numbers)) {
    return numbers;
  }
  throw FormatError(
      "the array holds integers of 2^53 or more, which cannot be summed exactly; scale them down, "
      "or use floats, with infinity to forbid a label");
}

NpyArray read_array(const NpyHeader& header, const ReadAt& read) {
  constexpr std::array unsigned_readers{read_narrowest<std::uint8_t>, read_narrowest<std::uint16_t>,
                                        read_narrowest<std::uint32_t>,
                                        read_narrowest<std::uint64_t>};
  constexpr std::array signed_readers{read_narrowest<std::int8_t>, read_narrowest<std::int16_t>,
                                      read_narrowest<std::int32_t>, read_narrowest<std::int64_t>};
  constexpr std::array float_readers{read_narrowest<Half>, read_narrowest<float>,
                                     read_narrowest<double>, read_narrowest<long double>};
  const int width = std::countr_zero(header.size);
  const auto reader = header.kind == 'f'   ? float_readers.at(width - 1)
                      : header.kind == 'i' ? signed_readers.at(width)
                                           : unsigned_readers.at(width);
  return {header.shape, reader(header, read)};
}

ReadAt reader_of(std::span<const std::byte> bytes) {
  return [bytes](std::size_t offset, void* to, std::size_t count) {
    std::memcpy(to, &bytes[offset], count);
  };
}

/// Calls `use` with the file's header and a reader of its bytes.
template <class Use>
auto with_npy_file(const Path& path, Use use) {
  const InputFile file(path);
  if (!file.size()) throw FileError(path, "an NPY array must be a regular file, not a pipe");
  std::string start(std::min(*file.size(), longest_npy_header), '\0');
  file.read_at(0, start.data(), start.size());
  try {
    return use(parse_npy_header(start, *file.size()), std::bind_front(&InputFile::read_at, &file));
  } catch (const FormatError& error) {
    throw FileError(path, error.what());
  }
}

template <class T>
void write_array(OutputFiles& files, const Path& path, const Shape& shape,
                 std::span<const T> values) {
  files.add(path, format_npy_header(std::is_integral_v<T> ? 'i' : 'f', sizeof(T), shape),
            {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

}  // namespace

NpyArray parse_npy(std::string_view bytes) {
  return read_array(parse_npy_header(bytes, bytes.size()),
                    reader_of(std::as_bytes(std::span(bytes))));
}

std::optional<Numbers> narrowed(char kind, std::size_t size, std::span<const std::byte> bytes) {
  const NpyHeader header{
      .kind = kind, .size = size, .count = bytes.size() / size, .in_place = true};
  try {
    Numbers numbers = read_array(header, reader_of(bytes)).numbers;
    if (count_of(numbers) < header.count) return std::nullopt;
    return numbers;
  } catch (const FormatError& error) {
    throw std::invalid_argument(error.what());
  }
}

NpyArray read_npy(const Path& path) { return with_npy_file(path, read_array); }

Shape read_npy_shape(const Path& path) {
  return with_npy_file(path, [](const NpyHeader& header, const ReadAt&) { return header.shape; });
}

void write_npy(OutputFiles& files, const Path& path, const Shape& shape,
               std::span<const std::int32_t> values) {
  write_array(files, path, shape, values);
}

void write_npy(OutputFiles& files, const Path& path, const Shape& shape,
               std::span<const float> values) {
  write_array(files, path, shape, values);
}

}  // namespace normprod
