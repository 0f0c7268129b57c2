#pragma once

#include "stereo/calibration_entries.h"

// From a file's bytes to its keys and their words. Each throws FileError.

namespace normprod::calibration {

/// `key = numbers`, `key: numbers` or a bare key, perhaps under a [section]. The numbers may go on
/// in the next lines.
Entries parse_lines(const TextFile& file);

/// JSON too. OpenCV's own reader is not used for these two: it knows no lines, takes only the YAML
/// that it wrote itself, and recurses without a limit.
Entries parse_yaml(const TextFile& file);
Entries parse_xml(const TextFile& file);

Entries parse_npz(const Path& path, std::string_view bytes);

}  // namespace normprod::calibration
