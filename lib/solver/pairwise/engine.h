#pragma once

#include <memory>
#include <optional>

#include "pairwise/model.h"

namespace normprod::pairwise {

/// What a sweep takes from each node's belief, in the nodes' own order. It skips an empty array.
struct Readings {
  struct Contest {
    /// In units of energy.
    float lead;
    std::array<std::uint16_t, 2> labels;
  };

  /// The two best labels.
  Buffer<Contest> contests;
  /// nodes × labels, at ε > 0.
  Buffer<float> beliefs;
};

/// One visit to each node i, which turns the message m on each edge that lies in the sweep's way:
///
///     B = θ_i + Σ m,     m ← softmin over x_i, at ε c_α, of c_α B / ĉ_i − m + θ_α
///
/// That is norm-product's update, with a message worked out only when it is next needed. At ε = 0
/// `trw` shares B evenly among the chains through i, which is TRW-S (Kolmogorov, 2006).
struct Sweep {
  bool backward = false;
  Entropy entropy = Entropy::trw;
  double epsilon = 0;
  /// Softmins need only be near.
  bool rough = false;
  /// Forward only: each message first goes further, by this share of its change since the last such
  /// sweep.
  std::optional<double> momentum;
  /// Work out the dual. That takes a convex entropy, and exact softmins.
  bool proves = false;
  Readings* readings = nullptr;
};

struct SweepFigures {
  /// At most the least free energy at the sweep's ε, and so at most every labeling's energy.
  double dual = 0;
  /// After a forward sweep that reads beliefs: how far they lie from those that it replaced.
  double belief_change = 0;
};

/// The messages of one model, in one precision. Sweeps must alternate, starting backward.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual SweepFigures sweep(const Sweep& sweep) = 0;

  /// After a forward sweep: gives each node, from the last, its best label given those after it.
  virtual void decode() = 0;
  /// Gives each node in turn its best label given all the others.
  virtual void polish() = 0;
  virtual GridLabeling labeling() const = 0;

  /// In units of energy, one for each label.
  virtual void read_message(std::size_t slot, double* message) const = 0;
};

/// An engine on the best instruction set at hand, with the messages of `start` or with none. The
/// model must outlive it.
std::unique_ptr<Engine> make_engine(const Model& model, const Scaling& scaling,
                                    const Engine* start = nullptr);

/// How many numbers a node's costs or an edge's message take, with their padding.
int row_size(int labels, Precision precision);

}  // namespace normprod::pairwise
