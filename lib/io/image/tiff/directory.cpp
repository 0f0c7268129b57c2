#include "image/tiff/directory.h"

#include "image/codecs.h"
#include "image/integers.h"

#include <tiffio.h>

#include <array>
#include <set>

namespace normprod::codecs::tiff {
namespace {

constexpr int classic_version = 42;
constexpr int big_version = 43;

/// 0 for an unknown type.
int width_of(std::uint16_t type) {
  return type <= TIFF_IFD8 ? TIFFDataWidth(static_cast<TIFFDataType>(type)) : 0;
}

int count_bytes(const Dialect& dialect) { return dialect.is_big ? 8 : 2; }
int entry_bytes(const Dialect& dialect) { return 4 + 2 * dialect.word(); }

bool points_to_directory(std::uint16_t tag) {
  return tag == TIFFTAG_EXIFIFD || tag == TIFFTAG_GPSIFD || tag == TIFFTAG_INTEROPERABILITYIFD;
}

}  // namespace

std::uint16_t Dialect::offset_type() const { return is_big ? TIFF_LONG8 : TIFF_LONG; }

std::vector<std::uint64_t> Dialect::integers(const Directory& directory, std::uint16_t tag) const {
  std::vector<std::uint64_t> values;
  const auto found = directory.find(tag);
  if (found == directory.end()) return values;
  const auto& [type, bytes, nested] = found->second;
  const int width = type == TIFF_RATIONAL ? 4 : width_of(type);
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    values.push_back(integer_at(bytes, at, width, order));
  }
  return values;
}

std::uint64_t Dialect::integer(const Directory& directory, std::uint16_t tag,
                               std::uint64_t missing) const {
  const std::vector<std::uint64_t> values = integers(directory, tag);
  return values.empty() ? missing : values[0];
}

Tag Dialect::tag_of(std::uint16_t type, std::span<const std::uint64_t> values) const {
  Tag tag{type};
  for (const std::uint64_t value : values) {
    tag.bytes += integer_bytes(value, type == TIFF_RATIONAL ? 4 : width_of(type), order);
  }
  return tag;
}

Reader::Reader(std::string_view bytes)
    : bytes_(bytes),
      dialect_{bytes.starts_with('M') ? std::endian::big : std::endian::little},
      bytes_left_(bytes.size() + (32 << 20)) {
  dialect_.is_big = integer(2, 2) == big_version;
}

std::uint64_t Reader::integer(std::uint64_t offset, int size) const {
  return integer_at(bytes_, offset, size, dialect_.order);
}

std::string_view Reader::entries_at(std::uint64_t offset) const {
  const std::uint64_t count = std::min(integer(offset, count_bytes(dialect_)), bytes_.size());
  return bytes_at(bytes_, offset + count_bytes(dialect_), count * entry_bytes(dialect_));
}

Directory Reader::directory_at(std::uint64_t offset, int depth) {
  constexpr int deepest = 2;
  const int word = dialect_.word();
  const auto spend = [&](std::size_t size) {
    require<FormatError>(size <= bytes_left_, "the tags claim far more than the file holds");
    bytes_left_ -= size;
  };
  const std::string_view entries = entries_at(offset);
  spend(entries.size());
  Directory directory;
  for (std::size_t k = 0; k < entries.size(); k += entry_bytes(dialect_)) {
    const std::uint64_t entry = offset + count_bytes(dialect_) + k;
    const auto code = static_cast<std::uint16_t>(integer(entry, 2));
    Tag tag{static_cast<std::uint16_t>(integer(entry + 2, 2))};
    const std::uint64_t size =
        std::min(integer(entry + 4, word), bytes_.size() + 1) * width_of(tag.type);
    const std::uint64_t pointer = integer(entry + 4 + word, word);
    const std::uint64_t start = size <= 0U + word ? entry + 4 + word : pointer;
    if (size == 0 || start > bytes_.size() || size > bytes_.size() - start) continue;
    spend(size);
    tag.bytes = bytes_.substr(start, size);
    if (points_to_directory(code)) {
      if (depth == deepest) continue;
      try {
        tag.nested = {directory_at(dialect_.integer({{code, tag}}, code), depth + 1)};
      } catch (const FormatError&) {
        continue;  // Editors often leave such a pointer dangling.
      }
    }
    directory.emplace(code, std::move(tag));
  }
  return directory;
}

std::vector<std::uint64_t> Reader::chain() const {
  std::vector<std::uint64_t> offsets;
  std::set<std::uint64_t> seen;
  for (std::uint64_t at = integer(dialect_.word(), dialect_.word());
       at != 0 && seen.insert(at).second;) {
    offsets.push_back(at);
    check_claimed_stack(offsets.size(), 0);
    at += count_bytes(dialect_) + entries_at(at).size();
    at = at == bytes_.size() ? 0 : integer(at, dialect_.word());
  }
  return offsets;
}

Writer::Writer(Dialect dialect, std::size_t expected_bytes)
    : dialect_(dialect), link_(dialect.word()) {
  bytes_.reserve(expected_bytes);
  bytes_ += dialect.order == std::endian::big ? "MM" : "II";
  bytes_ += integer_bytes(dialect.is_big ? big_version : classic_version, 2, dialect.order);
  if (dialect.is_big) bytes_ += integer_bytes(dialect.word(), 2, dialect.order) + '\0' + '\0';
  bytes_ += word(0);
}

std::string Writer::word(std::uint64_t value) const {
  require<FormatError>(dialect_.is_big || value <= UINT32_MAX, "the TIFF would exceed 4 GB");
  return integer_bytes(value, dialect_.word(), dialect_.order);
}

std::uint64_t Writer::add_bytes(std::string_view bytes) {
  return bytes_.append(bytes).size() - bytes.size();
}

std::uint64_t Writer::add_aligned(std::string_view bytes) {
  bytes_.append(bytes_.size() % 2, '\0');
  return add_bytes(bytes);
}

std::uint64_t Writer::add_unlinked(const Directory& directory) {
  std::string entries = integer_bytes(directory.size(), count_bytes(dialect_), dialect_.order);
  for (auto [code, tag] : directory) {
    if (!tag.nested.empty()) {
      tag = dialect_.tag_of(dialect_.offset_type(), std::array{add_unlinked(tag.nested[0])});
    }
    entries += integer_bytes(code, 2, dialect_.order) + integer_bytes(tag.type, 2, dialect_.order);
    entries += word(tag.bytes.size() / width_of(tag.type));
    if (std::ssize(tag.bytes) > dialect_.word()) tag.bytes = word(add_aligned(tag.bytes));
    tag.bytes.resize(dialect_.word());
    entries += tag.bytes;
  }
  return add_aligned(entries + word(0));
}

void Writer::add_directory(const Directory& directory) {
  const std::string offset = word(add_unlinked(directory));
  bytes_.replace(link_, offset.size(), offset);
  link_ = bytes_.size() - dialect_.word();
}

std::string block_of(const Directory& directory, std::endian order) {
  Writer writer({order});
  writer.add_directory(directory);
  return std::move(writer).finish();
}

}  // namespace normprod::codecs::tiff
