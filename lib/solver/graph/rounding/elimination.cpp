#include "graph/rounding/elimination.h"

#include "graph/messages/links.h"

#include <algorithm>
#include <limits>

namespace normprod::graph {
namespace {

constexpr double largest_table = 2048;

/// The place of a variable in a sorted patch, or the patch's size.
std::size_t place_in(const std::vector<int>& patch, int variable) {
  const auto found = std::ranges::lower_bound(patch, variable);
  return found != patch.end() && *found == variable ? found - patch.begin() : patch.size();
}

void insert_once(std::vector<int>& set, int item) {
  if (std::ranges::find(set, item) == set.end()) set.push_back(item);
}

/// Places in the patch, each in turn the one with the smallest table. Whenever that is too large,
/// the variable with the largest is left out.
std::vector<int> elimination_order(const FactorGraph& model, const Groups<int>& factors,
                                   const std::vector<int>& patch) {
  const int count = static_cast<int>(patch.size());
  std::vector<std::vector<int>> cliques(count);
  std::vector<double> tables(count);
  const auto measure = [&](int place) {
    tables[place] = 1;
    for (const int member : cliques[place]) tables[place] *= model.size(patch[member]);
  };
  std::vector<int> open;
  for (int place = 0; place < count; ++place) {
    for (const int factor : factors[patch[place]]) {
      for (const int variable : model.scope(factor)) {
        const int other = static_cast<int>(place_in(patch, variable));
        if (other < count) insert_once(cliques[place], other);
      }
    }
    measure(place);
    open.push_back(place);
  }

  std::vector<int> order;
  while (!open.empty()) {
    const auto extremes = std::ranges::minmax(open, {}, [&](int place) { return tables[place]; });
    const bool fits = tables[extremes.min] <= largest_table;
    const int place = fits ? extremes.min : extremes.max;
    if (fits) order.push_back(place);
    std::erase(open, place);
    std::erase(cliques[place], place);
    for (const int neighbour : cliques[place]) {
      std::erase(cliques[neighbour], place);
      for (std::size_t k = 0; fits && k < cliques[place].size(); ++k) {
        insert_once(cliques[neighbour], cliques[place][k]);
      }
      measure(neighbour);
    }
  }
  return order;
}

/// Bucket elimination (Dechter, 1999), with one bucket for each free variable.
class Buckets {
 public:
  Buckets(const FactorGraph& model, const std::vector<int>& patch, const std::vector<int>& order)
      : model_(model), patch_(patch), turns_(patch.size() + 1, fixed), buckets_(order.size()) {
    for (int turn = 0; turn < std::ssize(order); ++turn) {
      turns_[order[turn]] = turn;
      buckets_[turn].variable = patch[order[turn]];
    }
  }

  Elimination solve(const Groups<int>& factors, const Labeling& labeling) {
    Elimination result;
    for (int turn = 0; turn < std::ssize(buckets_); ++turn) {
      Bucket& bucket = buckets_[turn];
      for (const int factor : factors[bucket.variable]) {
        const std::span<const int> scope = model_.scope(factor);
        if (first_turn(scope) != turn) continue;
        const int fixed_part = entry(scope, [&](int variable) {
          return turn_of(variable) == fixed ? labeling[variable] : 0;
        });
        bucket.terms.push_back({scope, &model_.energies(factor)[fixed_part]});
      }
      minimise(bucket);
      if (!bucket.rest.empty()) {
        buckets_[first_turn(bucket.rest)].terms.push_back({bucket.rest, bucket.least.data()});
      }
      constexpr std::size_t overhead = 100;
      result.work +=
          (bucket.least.size() * model_.size(bucket.variable) + overhead) * bucket.terms.size();
    }

    result.best.resize(buckets_.size());
    for (int turn = static_cast<int>(buckets_.size()) - 1; turn >= 0; --turn) {
      const Bucket& bucket = buckets_[turn];
      const auto chosen = [&](int variable) { return result.best[turn_of(variable)].state; };
      result.best[turn] = {bucket.variable, bucket.choices[entry(bucket.rest, chosen)]};
    }
    return result;
  }

 private:
  static constexpr int fixed = std::numeric_limits<int>::max();

  /// A table, with the states of its fixed variables already counted into the pointer.
  struct Term {
    std::span<const int> scope;
    const double* energies;
  };

  struct Bucket {
    int variable = 0;
    std::vector<Term> terms;
    /// The other free variables of the terms, and for each entry on those the best choice.
    std::vector<int> rest;
    std::vector<double> least;
    std::vector<int> choices;
  };

  int turn_of(int variable) const { return turns_[place_in(patch_, variable)]; }

  int first_turn(std::span<const int> scope) const {
    int first = fixed;
    for (const int variable : scope) first = std::min(first, turn_of(variable));
    return first;
  }

  template <class State>
  int entry(std::span<const int> scope, State state) const {
    int index = 0;
    for (const int variable : scope) index = index * model_.size(variable) + state(variable);
    return index;
  }

  void minimise(Bucket& bucket) const {
    for (const Term& term : bucket.terms) {
      for (const int variable : term.scope) {
        if (variable != bucket.variable && turn_of(variable) != fixed)
          insert_once(bucket.rest, variable);
      }
    }
    const int size = model_.size(bucket.variable);
    const std::size_t rows = model_.table_size(bucket.rest);
    std::vector<double> sum(rows * size);
    for (const Term& term : bucket.terms) {
      const std::vector<int> map = entry_map(model_, bucket.rest, term.scope);
      for (int state = 0; state < size; ++state) {
        const double* slice =
            term.energies + state * stride_of(model_, term.scope, bucket.variable);
        for (std::size_t row = 0; row < rows; ++row) sum[state * rows + row] += slice[map[row]];
      }
    }
    bucket.least.assign(sum.data(), sum.data() + rows);
    bucket.choices.resize(rows);
    for (int state = 1; state < size; ++state) {
      for (std::size_t row = 0; row < rows; ++row) {
        const double energy = sum[state * rows + row];
        bucket.choices[row] = energy < bucket.least[row] ? state : bucket.choices[row];
        bucket.least[row] = std::min(bucket.least[row], energy);
      }
    }
  }

  const FactorGraph& model_;
  const std::vector<int>& patch_;
  /// For each place in the patch, and one more for the variables outside it.
  std::vector<int> turns_;
  std::vector<Bucket> buckets_;
};

}  // namespace

Elimination eliminate(const FactorGraph& model, const Groups<int>& factors, std::vector<int> patch,
                      const Labeling& labeling) {
  std::ranges::sort(patch);
  Elimination result =
      Buckets(model, patch, elimination_order(model, factors, patch)).solve(factors, labeling);
  result.work += 4 * patch.size() * patch.size();
  return result;
}

}  // namespace normprod::graph
