#include "file/format_error.h"
#include "npy/npy_bytes.h"
#include "stereo/syntax/syntax.h"

#include <fmt/format.h>
#include <zip.h>

#include <memory>

namespace normprod::calibration {
namespace {

constexpr int most_arrays = 1000;
/// Holds any matrix of a rig. Rectification maps and the like are never unpacked further.
constexpr std::size_t most_array_bytes = 4096;

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

/// Counts the directory's records, all of which libzip would load.
void check_array_count(const Path& path, std::string_view bytes) {
  constexpr std::string_view record = "PK\1\2";
  std::size_t at = bytes.find(record);
  for (int count = 0; at != bytes.npos; ++count, at = bytes.find(record, at + 1)) {
    if (count < most_arrays) continue;
    throw FileError(path, fmt::format("a calibration may have {} arrays at most", most_arrays));
  }
}

[[noreturn]] void fail_as_damaged(const Path& path) {
  throw FileError(path, "the .npz archive is damaged or truncated");
}

Archive open_archive(const Path& path, std::string_view bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  Archive archive(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (archive) return archive;
  zip_source_free(source);
  fail_as_damaged(path);
}

/// Reads to the end if it can, which is where libzip checks the CRC.
std::string start_of_member(const Path& path, const Archive& archive, zip_uint64_t index) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(
      zip_fopen_index(archive.get(), index, 0), zip_fclose);
  if (!member) fail_as_damaged(path);
  std::string bytes(most_array_bytes, '\0');
  std::size_t size = 0;
  while (const zip_int64_t count = zip_fread(member.get(), &bytes[size], bytes.size() - size)) {
    if (count < 0) fail_as_damaged(path);
    size += count;
  }
  return bytes.substr(0, size);
}

}  // namespace

Entries parse_npz(const Path& path, std::string_view bytes) {
  check_array_count(path, bytes);
  const Archive archive = open_archive(path, bytes);
  Entries entries(path);
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    const char* name = zip_get_name(archive.get(), index, 0);
    if (name == nullptr) fail_as_damaged(path);
    Entry entry{path, 0, Path(name).stem()};
    try {
      const Numbers numbers = parse_npy(start_of_member(path, archive, index)).numbers;
      for (std::size_t k = 0; k < count_of(numbers); ++k) {
        entry.add_word(fmt::to_string(number_at(numbers, k)));
      }
    } catch (const FormatError&) {
      entry.add_word("text, an object or a large array");  // An error only if it is asked for.
    }
    entries.add(std::move(entry));
  }
  return entries;
}

}  // namespace normprod::calibration
