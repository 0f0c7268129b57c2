#pragma once

#include "file/descriptor.h"

#include <normprod/io/file_error.h>

#include <cstddef>
#include <optional>
#include <string>

namespace normprod {

/// An open file. Every failure throws FileError.
class InputFile {
 public:
  explicit InputFile(Path path);

  /// Nothing for a pipe or a device.
  std::optional<std::size_t> size() const { return size_; }

  std::string read_all(std::size_t most_bytes) const;

  /// Any thread may call it. Needs a regular file.
  void read_at(std::size_t offset, void* bytes, std::size_t count) const;

 private:
  Path path_;
  Descriptor descriptor_;
  std::optional<std::size_t> size_;
};

}  // namespace normprod
