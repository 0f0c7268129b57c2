#pragma once

#include "gaussian/splitting.h"

namespace normprod::gaussian {

struct Figures {
  double energy = 0;
  double lower_bound = 0;
};

/// The energy of the columns' labels x, and the dual of the forces f = w × (x′ − x − step) that
/// each direction's own labels put on its edges. For any labels at all, the dual lies below that
/// energy by
///
///     ½ Σ (the pixel's net force)² / precision  +  ½ Σ (f by the columns − f by the rows)² / w,
///
/// where the second sum is over the rows' edges.
Figures evaluate(const GaussianProblem& problem, const Optima& optima);

}  // namespace normprod::gaussian
