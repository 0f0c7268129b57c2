#pragma once

#include <normprod/render/comparison.h>

#include <span>

namespace normprod {

/// An 8-bit BGR image with a full-size, labelled panel for each run, all on one colour scale.
cv::Mat contact_sheet(std::span<const Report> runs, std::span<const Pictures> pictures,
                      const std::optional<DefaultResult>& beside = {});

}  // namespace normprod
