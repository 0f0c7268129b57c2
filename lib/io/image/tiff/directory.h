#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The tags of TIFF and EXIF, byte for byte. libtiff cannot copy a tag that it does not know, nor
// keep the pixels of a stack together, as ImageJ needs them.

namespace normprod::codecs::tiff {

struct Tag;
using Directory = std::map<std::uint16_t, Tag>;

struct Tag {
  std::uint16_t type = 0;
  /// In the byte order of the file.
  std::string bytes;
  /// One for the tags that point to EXIF's directories, and none for any other.
  std::vector<Directory> nested;
};

struct Dialect {
  std::endian order = std::endian::native;
  bool is_big = false;

  /// The bytes in an offset.
  int word() const { return is_big ? 8 : 4; }
  std::uint16_t offset_type() const;

  /// Of a tag of unsigned integers; none if it is missing.
  std::vector<std::uint64_t> integers(const Directory& directory, std::uint16_t tag) const;
  /// The first of them.
  std::uint64_t integer(const Directory& directory, std::uint16_t tag,
                        std::uint64_t missing = 0) const;
  Tag tag_of(std::uint16_t type, std::span<const std::uint64_t> values) const;
};

/// Its methods throw FormatError.
class Reader {
 public:
  explicit Reader(std::string_view bytes);

  const Dialect& dialect() const { return dialect_; }

  /// Tags whose values lie outside the file are left out, as libtiff leaves them.
  Directory directory_at(std::uint64_t offset, int depth = 0);
  Directory first_directory() { return directory_at(integer(dialect_.word(), dialect_.word())); }

  /// The offsets of the main directories.
  std::vector<std::uint64_t> chain() const;

 private:
  std::uint64_t integer(std::uint64_t offset, int size) const;
  /// The entries of a directory, end to end.
  std::string_view entries_at(std::uint64_t offset) const;

  std::string_view bytes_;
  Dialect dialect_;
  /// Many tags may point at the same long value.
  std::size_t bytes_left_;
};

class Writer {
 public:
  explicit Writer(Dialect dialect, std::size_t expected_bytes = 0);

  /// Returns their offset.
  std::uint64_t add_bytes(std::string_view bytes);
  /// Joins it to the main chain.
  void add_directory(const Directory& directory);

  std::string finish() && { return std::move(bytes_); }

 private:
  std::uint64_t add_aligned(std::string_view bytes);
  std::uint64_t add_unlinked(const Directory& directory);
  std::string word(std::uint64_t value) const;

  Dialect dialect_;
  std::string bytes_;
  /// Of the word that will point to the next directory.
  std::size_t link_;
};

/// A TIFF of tags alone, which is what an EXIF block is.
std::string block_of(const Directory& directory, std::endian order);

}  // namespace normprod::codecs::tiff
