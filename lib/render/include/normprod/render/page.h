#pragma once

#include <normprod/render/comparison.h>

#include <span>
#include <string>

namespace normprod {

/// One HTML file that works offline, for one run or for several on one model. There are pictures
/// for each run, or none at all.
std::string html_page(std::span<const Report> runs, std::span<const Pictures> pictures,
                      const std::optional<DefaultResult>& beside = {});

}  // namespace normprod
