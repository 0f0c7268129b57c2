#pragma once

#include <normprod/io/file_error.h>

#include <string_view>
#include <vector>

namespace normprod {

/// Writes a set of files all or not at all. Each goes to a hidden file beside its place, and only
/// `commit` moves them there. Links are followed, and a device or pipe is written directly.
/// A file that is replaced keeps its owner, group and permissions.
class OutputFiles {
 public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  /// Removes what was not committed.
  ~OutputFiles();

  /// Throws FileError.
  void add(const Path& path, std::string_view bytes) { add(path, {}, bytes); }
  void add(const Path& path, std::string_view header, std::string_view body);
  void commit();

 private:
  struct Staged {
    Path temporary;
    Path target;
  };
  std::vector<Staged> staged_;
};

/// Throws FileError if `path` cannot be written, so that no work is wasted.
void check_writable(const Path& path);

/// True for "-", for /dev/stdout, and for a link to it.
bool is_standard_output(const Path& path);

/// True if both name one file, which need not exist yet.
bool same_file(const Path& a, const Path& b);

}  // namespace normprod
