#include <normprod/io/calibration.h>

#include "file/input_file.h"
#include "stereo/dialects/dialects.h"
#include "stereo/syntax/syntax.h"

#include <fmt/core.h>
#include <normprod/core/require.h>

namespace normprod {
namespace calibration {
namespace {

constexpr std::size_t most_text_bytes = 10'000'000;
/// An archive often holds the rectification maps too.
constexpr std::size_t most_archive_bytes = 200'000'000;

struct Dialect {
  /// A file that has any of these is of this dialect, unless it is of an earlier one.
  Words keys;
  Calibration (*read)(const Source& source);
};

std::vector<Dialect> dialects() {
  return {{{"cam0.intrinsics"}, read_kalibr},
          {{"T_BS"}, read_euroc},
          {{"cam0"}, read_middlebury},
          {{"P_rect_00", "P_rect_02", "P0", "P3"}, read_kitti},
          {{"projection_matrix", "P"}, read_ros},
          {opencv_keys(), read_opencv},
          {{"STEREO.Baseline"}, read_zed},
          {{"image.width"}, read_ost}};
}

bool is_yaml(const TextFile& file) {
  const std::string extension = extension_of(file.path());
  const std::string_view text = trimmed(file.text());
  const auto holds = [&](std::string_view mark) { return text.find(mark) != text.npos; };
  return extension == ".yml" || extension == ".yaml" || text.starts_with("%YAML") ||
         text.starts_with('{') || holds("data:") || holds("intrinsics:");
}

/// No-break spaces come with text that was copied from a web page.
std::string with_plain_blanks(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  std::string plain;
  for (const char letter : text) {
    plain += letter;
    if (!plain.ends_with(no_break_space)) continue;
    plain.pop_back();
    plain.back() = ' ';
  }
  return plain;
}

Entries entries_of(const CalibrationFile& file) {
  if (file.bytes.starts_with("PK\3\4")) return parse_npz(file.path, file.bytes);
  if (file.bytes.size() > most_text_bytes) {
    throw FileError(file.path, fmt::format("a calibration in text may have {} MB at most",
                                           most_text_bytes / 1'000'000));
  }
  const TextFile text(file.path, with_plain_blanks(file.bytes));
  if (trimmed(text.text()).empty()) throw FileError(file.path, "the file is empty");
  if (trimmed(text.text()).starts_with('<')) return parse_xml(text);
  return is_yaml(text) ? parse_yaml(text) : parse_lines(text);
}

Calibration rig_of(const Source& source) {
  for (const Dialect& dialect : dialects()) {
    const auto speaks_it = [&](const Entries& file) { return file.find(dialect.keys) != nullptr; };
    if (std::ranges::any_of(source.files, speaks_it)) return dialect.read(source);
  }
  throw FileError(source.files.front().path(),
                  "this is no stereo calibration: it has none of OpenCV's 'M1', 'P1' or 'Q', ROS's "
                  "'projection_matrix', Kalibr's or Middlebury's 'cam0', EuRoC's 'T_BS', KITTI's "
                  "'P_rect_02' or 'P0', and ZED's 'Baseline'");
}

}  // namespace

Entries Source::merged() const {
  Entries all = files.front();
  if (files.size() > 1) all.merge(files.back());
  return all;
}

}  // namespace calibration

CalibrationFile CalibrationFile::read(const Path& path) {
  return {path, InputFile(path).read_all(calibration::most_archive_bytes)};
}

Calibration read_calibration(std::span<const CalibrationFile> files,
                             const CalibratedImages& images) {
  require(files.size() == 1 || files.size() == 2, "a calibration comes in one file or two");
  calibration::Source source{.images = images};
  for (const CalibrationFile& file : files) source.files.push_back(calibration::entries_of(file));
  return calibration::rig_of(source);
}

Calibration read_calibration(std::span<const TextFile> files, const CalibratedImages& images) {
  std::vector<CalibrationFile> copies;
  for (const TextFile& file : files) copies.push_back({file.path(), std::string(file.text())});
  return read_calibration(copies, images);
}

}  // namespace normprod
