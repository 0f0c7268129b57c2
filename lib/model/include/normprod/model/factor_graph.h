#pragma once

#include <normprod/model/grid_mrf.h>

#include <cstddef>
#include <span>
#include <stdexcept>
#include <vector>

namespace normprod {

/// Each variable's state.
using Labeling = std::vector<int>;

struct Observation {
  int variable = 0;
  int state = 0;

  bool operator==(const Observation&) const = default;
};

using Evidence = std::vector<Observation>;

/// Thrown on proof that every labeling has infinite energy.
struct InfeasibleModel : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// Discrete variables, and factors on any number of them. A factor holds energies θ = −ln ψ, in a
/// table whose last variable runs fastest; infinity forbids an entry. A labeling's energy is the
/// sum of its entries. Whatever breaks a precondition throws std::invalid_argument.
class FactorGraph {
 public:
  /// Variables, factors and a variable's states are each at most this many.
  static constexpr int max_count = 1 << 27;
  static constexpr int max_order = 64;
  static constexpr int max_table_size = 1 << 28;
  /// Bounds finite energies, so that no sum overflows.
  static constexpr double max_magnitude = GridMrf::max_magnitude;

  /// Variable i takes the states 0 … sizes[i] − 1.
  explicit FactorGraph(std::vector<int> sizes = {});

  /// Returns the factor's index. The variables must be distinct.
  int add_factor(std::span<const int> scope, std::span<const double> energies);
  int add_factor(std::initializer_list<int> scope, std::initializer_list<double> energies) {
    return add_factor(std::span(scope), std::span(energies));
  }
  /// Checks what `add_factor` checks, and adds nothing.
  void validate_factor(std::span<const int> scope, std::span<const double> energies) const;

  int variable_count() const { return static_cast<int>(sizes_.size()); }
  int factor_count() const { return static_cast<int>(table_starts_.size()) - 1; }
  int size(int variable) const { return sizes_[variable]; }
  const std::vector<int>& sizes() const { return sizes_; }

  std::span<const int> scope(int factor) const {
    return {scopes_.data() + scope_starts_[factor], scopes_.data() + scope_starts_[factor + 1]};
  }
  std::span<const double> energies(int factor) const { return part(all_energies(), factor); }
  std::span<double> energies(int factor) { return part(std::span(energies_), factor); }
  int table_size(int factor) const {
    return static_cast<int>(table_starts_[factor + 1] - table_starts_[factor]);
  }
  /// The size that a table on these variables has. Checks the scope, as `add_factor` does.
  int table_size(std::span<const int> scope) const;
  /// Where in its table a factor finds the labeling's entry.
  int entry(int factor, std::span<const int> labeling) const {
    int index = 0;
    for (const int variable : scope(factor)) index = index * sizes_[variable] + labeling[variable];
    return index;
  }

  /// Every table, end to end.
  std::span<const double> all_energies() const { return energies_; }
  /// A factor's part of any array that is laid out like `all_energies`.
  template <class T>
  std::span<T> part(std::span<T> tables, int factor) const {
    return tables.subspan(table_starts_[factor], table_size(factor));
  }

 private:
  std::vector<int> sizes_;
  std::vector<int> scopes_;
  std::vector<double> energies_;
  std::vector<std::size_t> scope_starts_{0};
  std::vector<std::size_t> table_starts_{0};
};

double energy(const FactorGraph& model, std::span<const int> labeling);

/// Throws std::invalid_argument on a variable or state that the model lacks.
void validate(const FactorGraph& model, const Observation& observation);

/// The same model with every table written out. Variable p is pixel p, and its state s is the label
/// offset(p) + s. The factors are the pixels' costs, then the edges in raster order.
FactorGraph to_factor_graph(const GridProblem& grid);

}  // namespace normprod
