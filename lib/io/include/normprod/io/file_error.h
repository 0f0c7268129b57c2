#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace normprod {

using Path = std::filesystem::path;

/// A file that cannot be read or written. The message is "FILE: cause" or "FILE:LINE: cause".
class FileError : public std::runtime_error {
 public:
  FileError(const Path& path, std::string_view cause);
  FileError(const Path& path, int line, std::string_view cause);
};

/// In lower case, with its dot: ".png".
std::string extension_of(const Path& path);

}  // namespace normprod
