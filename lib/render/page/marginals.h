#pragma once

#include <normprod/render/report.h>

namespace normprod {

/// The part of the page that shows each run's marginals. Nothing if the runs have none.
std::string marginals_html(std::span<const Report> runs);

}  // namespace normprod
