#pragma once

#include "commands/command.h"

#include <normprod/io/image.h>

namespace normprod::app {

/// A map goes to a .png as a coloured picture, and to any other format as numbers.
inline bool shows_map(const Path& path) { return extension_of(path) == ".png"; }

inline void check_map_format(const Request& request, const std::string& option, int type = CV_32F) {
  if (const auto path = request.path(option); path && !shows_map(*path))
    check_image_format(*path, type);
}

inline void write_map(OutputFiles& files, const Path& path, const Picture& map) {
  write_image(files, path, shows_map(path) ? with_legend(map) : map.values);
}

}  // namespace normprod::app
