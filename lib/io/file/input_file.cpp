#include "file/input_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>

namespace normprod {
namespace {

[[noreturn]] void fail_to_read(const Path& path) {
  throw FileError(path, "cannot read it: " + last_system_error());
}

}  // namespace

InputFile::InputFile(Path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  if (!descriptor_ || ::fstat(descriptor_.get(), &status) != 0) fail_to_read(path_);
  if (S_ISDIR(status.st_mode)) throw FileError(path_, "this is a folder; name a file");
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::string InputFile::read_all(std::size_t most_bytes) const {
  const auto check_size = [&](std::size_t size) {
    if (size <= most_bytes) return;
    throw FileError(path_, fmt::format("the file is larger than the limit of {} MB for its kind",
                                       most_bytes / 1'000'000));
  };
  check_size(size_.value_or(0));
  std::string bytes;
  bytes.reserve(size_.value_or(0));
  std::array<char, 1 << 16> block;
  while (const auto count = ::read(descriptor_.get(), block.data(), block.size())) {
    if (count < 0) fail_to_read(path_);
    check_size(bytes.size() + count);
    bytes.append(block.data(), count);
  }
  return bytes;
}

void InputFile::read_at(std::size_t offset, void* bytes, std::size_t count) const {
  for (std::size_t done = 0; done < count;) {
    const auto got = ::pread(descriptor_.get(), static_cast<char*>(bytes) + done, count - done,
                             static_cast<off_t>(offset + done));
    if (got < 0) fail_to_read(path_);
    if (got == 0) throw FileError(path_, "the file is truncated");
    done += got;
  }
}

}  // namespace normprod
