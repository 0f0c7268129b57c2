#pragma once

#include "grid/search/adaptive_engine.h"
#include "monitor.h"

namespace normprod::grid {

/// ε > 0: iterates until the marginals agree, and finishes the monitor.
GridSolution search_beliefs(AdaptiveEngine& engine, Monitor& monitor);

}  // namespace normprod::grid
