#pragma once

#include "search/ascent.h"

namespace normprod::search {

/// ε > 0: iterates until the marginals agree, and finishes the monitor. The solution has the
/// beliefs.
GridSolution search_beliefs(Ascent& ascent, Monitor& monitor);

}  // namespace normprod::search
