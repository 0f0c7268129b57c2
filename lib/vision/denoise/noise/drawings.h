#pragma once

#include "denoise/noise/noise_network.h"

namespace normprod::denoising {

/// Whatever the network thinks, a cell is all but surely clean if it is exactly flat between
/// strokes, as in text and drawings. Only photons leave such parts too, in the dark.
void clear_drawn_cells(const Observation& seen, Cells& cells);

}  // namespace normprod::denoising
