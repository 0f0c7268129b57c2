#pragma once

#include "pairwise/engine.h"

// Figures of the beliefs that a forward sweep has read, with the messages that it left.

namespace normprod::pairwise {

/// θ·b.
double expected_energy(const Model& model, const Engine& engine, std::span<const float> beliefs);

/// The free energy of beliefs that agree exactly, with room for every rounding. It is infinite if
/// pairs are forbidden, as making the beliefs agree can put some mass on those.
double free_energy(const Model& model, const Engine& engine, std::span<const float> beliefs);

}  // namespace normprod::pairwise
