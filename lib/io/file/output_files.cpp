#include <normprod/io/output_files.h>

#include "file/descriptor.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <normprod/io/text_file.h>
#include <sys/stat.h>

#include <random>

namespace normprod {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const Path& path) {
  throw FileError(path, "cannot write it: " + last_system_error());
}

/// The open descriptor that this very name stands for.
std::optional<int> descriptor_named(const Path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return std::nullopt;
  return parse_integer(path.filename().string());
}

/// Where the bytes belong. Renaming onto a link would replace the link instead.
Path link_target(Path path) {
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int links = 0; !descriptor_named(path) && fs::is_symlink(path, ignored); ++links) {
    if (links == most_links) throw FileError(path, "cannot write it: its links form a loop");
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

/// An open descriptor counts even if it leads to a file: that file is not ours to replace.
bool is_device_or_pipe(const Path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || descriptor_named(link_target(path));
}

/// A copy of a descriptor shares its place in the file with whoever else writes there.
int open_device_or_pipe(const Path& path) {
  const std::optional<int> open = descriptor_named(link_target(path));
  return open ? ::dup(*open) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
}

/// As far as the user may, and the file system can. What the old group could do, no other gains.
void inherit_access(const Descriptor& file, const struct stat& old) {
  const bool same_group = ::fchown(file.get(), old.st_uid, old.st_gid) == 0 ||
                          ::fchown(file.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
  const mode_t as_anyone = (old.st_mode & 0707) | (old.st_mode & 07) << 3;
  ::fchmod(file.get(), same_group ? old.st_mode & 0777 : as_anyone);
}

/// Random, because machines that share a folder may share process numbers.
Path temporary_beside(const Path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".normprod-{:08x}{:08x}.part", random(), random());
}

int create(const Path& path) {
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(file.get(), bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace

OutputFiles::~OutputFiles() {
  for (const Staged& file : staged_) ::unlink(file.temporary.c_str());
}

void OutputFiles::add(const Path& path, std::string_view header, std::string_view body) {
  const auto fill = [&](Descriptor& file) {
    if (!file || !write_all(file, header) || !write_all(file, body) || !file.close()) {
      fail_to_write(path);
    }
  };
  if (is_device_or_pipe(path)) {
    Descriptor device(open_device_or_pipe(path));
    return fill(device);
  }
  check_writable(path);
  const Path target = link_target(path);
  staged_.push_back({temporary_beside(target), target});
  Descriptor file(create(staged_.back().temporary));
  if (struct stat old{}; file && ::stat(target.c_str(), &old) == 0) inherit_access(file, old);
  fill(file);
}

void OutputFiles::commit() {
  for (const Staged& file : staged_) {
    if (::rename(file.temporary.c_str(), file.target.c_str()) != 0) fail_to_write(file.target);
  }
  staged_.clear();
}

void check_writable(const Path& path) {
  if (is_device_or_pipe(path)) return;
  const Path target = link_target(path);
  std::error_code ignored;
  if (fs::is_directory(target, ignored) || !target.has_filename()) {
    throw FileError(path, "this is a folder; name a file in it");
  }
  const Path folder = target.has_parent_path() ? target.parent_path() : ".";
  if (fs::status(folder, ignored).type() == fs::file_type::not_found) {
    throw FileError(path, fmt::format("there is no folder {}; make it first", folder.string()));
  }
  if (::access(target.c_str(), W_OK) != 0 && errno != ENOENT) fail_to_write(path);
  if (::access(folder.c_str(), W_OK | X_OK) != 0) fail_to_write(path);
}

bool is_standard_output(const Path& path) {
  return descriptor_named(link_target(path)) == STDOUT_FILENO;
}

bool same_file(const Path& a, const Path& b) {
  if (is_device_or_pipe(a) || is_device_or_pipe(b)) return false;
  std::error_code ignored;
  const auto place = [&](const Path& path) {
    const Path whole = fs::absolute(link_target(path), ignored);
    const Path resolved = fs::weakly_canonical(whole, ignored);
    return resolved.empty() ? whole : resolved;
  };
  return fs::equivalent(a, b, ignored) || place(a) == place(b);
}

}  // namespace normprod
