#pragma once

#include "search/ascent.h"

namespace normprod::search {

/// ε = 0: raises the bound and lowers the energy until they meet, or the monitor says to stop.
/// `best` receives each labeling that is the best that the monitor has seen.
StopReason search_labeling(Ascent& ascent, Monitor& monitor, GridSolution& best);

}  // namespace normprod::search
