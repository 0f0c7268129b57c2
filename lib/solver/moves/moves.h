#pragma once

#include <normprod/model/grid_mrf.h>

#include <array>
#include <optional>
#include <span>

namespace normprod::search {

/// The two labels that a node's marginal likes best.
struct Rivals {
  std::int32_t node;
  std::array<std::int32_t, 2> labels;
};

/// Improves labelings of the model as given by minimum cuts. No move raises the energy by more than
/// rounding, and one that is stopped changes nothing.
class Moves {
 public:
  virtual ~Moves() = default;

  /// Expansion moves in which only these nodes take part, each for its two rivals.
  virtual void settle(GridLabeling& labeling, std::span<const Rivals> doubts) = 0;

  /// Takes over the parts of `other` that help (Lempitsky and others, 2010).
  virtual void fuse(GridLabeling& labeling, const GridLabeling& other) = 0;

  /// One cycle of α-expansion (Boykov, Veksler and Zabih, 2001).
  virtual void expand(GridLabeling& labeling) = 0;

  /// With two labels. If every edge is submodular, the labeling becomes the best there is, and this
  /// returns the lower bound that the cut proves.
  virtual std::optional<double> cut_binary(GridLabeling& labeling) = 0;
};

}  // namespace normprod::search
