#pragma once

#include "colour_scale.h"

#include <string>

namespace normprod {

/// How much of a picture's values the page keeps.
enum class Fidelity {
  values,  ///< Whole numbers exactly, and floats to 12 bits.
  rough,   ///< Floats to 7 bits.
  looks,   ///< An 8-bit photo may become a JPEG.
};

/// A picture for the page. The page's script colours it, and compares it with others, so it holds
/// values: an image of each one's leading eight bits, and where needed an image of the rest.
struct Plane {
  std::string id;
  Picture picture;
  ColourScale scale;
  /// The id of the element that holds `scale.palette`.
  std::string palette;
  Fidelity fidelity = Fidelity::values;
};

/// Keeps every `stride`th pixel of every `stride`th row.
std::string plane_html(const Plane& plane, int stride);

std::string palette_html(std::string_view id, const Palette& palette);

}  // namespace normprod
