#include <normprod/io/file_error.h>

#include <fmt/core.h>
#include <normprod/io/text_file.h>

namespace normprod {

FileError::FileError(const Path& path, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", path.string(), cause)) {}

FileError::FileError(const Path& path, int line, std::string_view cause)
    : std::runtime_error(fmt::format("{}:{}: {}", path.string(), line, cause)) {}

std::string extension_of(const Path& path) { return lower_case(path.extension().string()); }

}  // namespace normprod
