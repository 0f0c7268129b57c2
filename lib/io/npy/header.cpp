#include "file/format_error.h"
#include "npy/npy_bytes.h"

#include <fmt/format.h>
#include <normprod/io/text_file.h>

#include <algorithm>

namespace normprod {
namespace {

constexpr std::size_t most_axes = 64;

/// The text after `key` in the header, which is a Python dictionary.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == dictionary.npos) throw FormatError(fmt::format("the NPY header has no '{}'", key));
  return trimmed(dictionary.substr(colon + 1));
}

void parse_type(std::string_view value, NpyHeader& header) {
  if (!value.starts_with('\'') && !value.starts_with('"')) {
    throw FormatError("the array has named fields; save plain numbers");
  }
  const std::string_view whole = value.substr(1, value.find(value[0], 1) - 1);
  std::string_view code = whole;
  if (code.starts_with('<')) header.order = std::endian::little;
  if (code.starts_with('>')) header.order = std::endian::big;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  constexpr std::string_view real_types[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                             "u4", "u8", "f2", "f4", "f8", "f16"};
  if (std::ranges::count(real_types, code) == 0) {
    throw FormatError(
        fmt::format("the array's type is {}; save integers or floats", in_quotes(whole)));
  }
  header.kind = code[0];
  header.size = parse_integer(code.substr(1)).value_or(0);
}

Shape parse_shape(std::string_view value) {
  const auto malformed = [] { return FormatError("the NPY header's shape is malformed"); };
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == value.npos) throw malformed();
  Shape shape;
  for (std::string_view rest = trimmed(value.substr(1, end - 1)); !rest.empty();) {
    const std::size_t comma = std::min(rest.find(','), rest.size());
    std::string_view word = trimmed(rest.substr(0, comma));
    if (word.ends_with('L')) word.remove_suffix(1);  // Python 2's long integers.
    const std::int64_t length = parse_integer(word).value_or(-1);
    if (length < 0 || shape.size() == most_axes) throw malformed();
    if (length == 0) throw FormatError("the array is empty");
    shape.push_back(length);
    rest = trimmed(rest.substr(std::min(comma + 1, rest.size())));
  }
  return shape;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view start, std::size_t file_bytes) {
  if (start.empty()) throw FormatError("the file is empty");
  if (start.starts_with("PK")) throw FormatError("this is an .npz archive; use numpy.save instead");
  if (!start.starts_with(npy_signature)) throw FormatError("this is not an NPY file");
  const auto byte = [&](std::size_t at) -> std::size_t {
    if (at >= start.size()) throw FormatError("the NPY header is truncated or too long");
    return static_cast<unsigned char>(start[at]);
  };
  const std::size_t version = byte(6);
  if (version < 1 || version > 3) throw FormatError(fmt::format("unknown NPY version {}", version));
  const std::size_t prefix = version == 1 ? 10 : 12;
  const std::size_t length =
      byte(8) | byte(9) << 8 | (version == 1 ? 0 : byte(10) << 16 | byte(11) << 24);
  byte(prefix + length - 1);
  const std::string_view dictionary = start.substr(prefix, length);

  NpyHeader header{.offset = prefix + length};
  parse_type(value_of(dictionary, "descr"), header);
  header.fortran_order = value_of(dictionary, "fortran_order").starts_with("True");
  header.shape = parse_shape(value_of(dictionary, "shape"));
  const std::size_t room = (file_bytes - header.offset) / header.size;
  header.count = 1;
  bool fits = room > 0;
  for (const std::size_t axis : header.shape) {
    fits = fits && axis <= room / header.count;
    if (fits) header.count *= axis;
  }
  if (!fits) {
    throw FormatError(fmt::format("the file is truncated: it is too short for {} numbers",
                                  fmt::join(header.shape, " × ")));
  }
  return header;
}

std::string format_npy_header(char kind, std::size_t size, const Shape& shape) {
  constexpr std::size_t prefix = 10;
  constexpr std::size_t alignment = 64;
  std::string dictionary =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  std::endian::native == std::endian::little ? '<' : '>', kind, size,
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  dictionary.append(alignment - 1 - (prefix + dictionary.size()) % alignment, ' ') += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() % 256),
                                       static_cast<char>(dictionary.size() / 256)};
  return std::string(npy_signature) + version_and_length + dictionary;
}

}  // namespace normprod
