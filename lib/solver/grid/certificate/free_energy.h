#pragma once

#include "grid/engine/engine.h"

namespace normprod::grid {

using search::FreeEnergyBracket;

/// Any numbers here give a valid bracket, and converged ones a narrow one. All are [pixel][label].
struct SoftState {
  std::span<const float> beliefs;
  DualState dual;
  /// See `Engine::edge_messages`.
  std::array<Buffer<float>, 2> edge_messages;
};

/// For `trw` or `uniform` at ε > 0, on the model as given, with room for every rounding.
FreeEnergyBracket bracket_free_energy(const EngineSetup& setup, double epsilon,
                                      const SoftState& state);

}  // namespace normprod::grid
