#pragma once

#include <normprod/render/picture.h>
#include <normprod/render/report.h>

#include <span>
#include <string>

namespace normprod {

/// The part of the page that shows the pictures, which viewer.js brings to life.
std::string viewer_html(std::span<const Report> runs, std::span<const Pictures> pictures);

}  // namespace normprod
