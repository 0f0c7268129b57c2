#include <normprod/io/file_error.h>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace normprod {

FileError::FileError(const Path& path, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", path.string(), cause)) {}

FileError::FileError(const Path& path, int line, std::string_view cause)
    : std::runtime_error(fmt::format("{}:{}: {}", path.string(), line, cause)) {}

std::string extension_of(const Path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

}  // namespace normprod
