#pragma once

#include "page/plot.h"

#include <normprod/render/report.h>

namespace normprod {

/// How each run went, against time. Each entropy has plots of its own.
std::vector<Plot> plots_over_time(std::span<const Report> runs);

/// Where the runs ended, against ε. None unless they differ in it.
std::vector<Plot> plots_over_epsilon(std::span<const Report> runs);

}  // namespace normprod
