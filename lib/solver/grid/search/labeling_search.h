#pragma once

#include "grid/search/adaptive_engine.h"
#include "monitor.h"

namespace normprod::grid {

/// ε = 0: raises the bound and lowers the energy until they meet, or the monitor says to stop.
/// `best` receives each labeling that is the best that the monitor has seen.
StopReason search_labeling(AdaptiveEngine& engine, Monitor& monitor, GridSolution& best);

}  // namespace normprod::grid
