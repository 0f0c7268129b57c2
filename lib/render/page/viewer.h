#pragma once

#include "conclusion.h"
#include "figures.h"

#include <span>
#include <string>

namespace normprod {

/// The part of the page that shows the pictures, which viewer.js brings to life.
std::string viewer_html(std::span<const Shown> results, const Conclusion& conclusion);

}  // namespace normprod
