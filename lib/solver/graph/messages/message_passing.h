#pragma once

#include "graph/messages/marginal.h"
#include "graph/messages/parallel.h"
#include "graph/messages/schedule.h"

#include <normprod/solver/counting_numbers.h>

#include <tbb/enumerable_thread_specific.h>

#include <span>
#include <vector>

namespace normprod::graph {

struct Sweep {
  double epsilon = 0;
  /// The share of each update that is taken: below 1 it damps, and above 1 it overshoots.
  double step = 1;
  bool backward = false;
};

/// Norm-product (Hazan and Shashua, 2010) on a region graph, of which a factor graph is one case.
///
/// A link r→p carries a message λ(x_r) and, if c_rp ≠ 0, a conditional part κ(x_p); their sum is
/// the paper's n. The state is kept as the reparametrised terms
///
///     θ̃_r = θ_r + Σ_{c→r} (λ + κ) − Σ_{r→p} λ.
///
/// With ĉ_rp = c_p + c_rp and ĉ_r = c_r + Σ_p c_p, a visit to r is, for each parent p,
///
///     μ_p = softmin_{ε ĉ_rp} of θ̃_p − κ over x_p \ x_r
///     B   = θ̃_r + Σ_p μ_p
///     λ  += c_p B / ĉ_r − μ_p
///     κ   = −(c_rp / ĉ_rp) (θ̃_p − κ − μ_p)
///
/// Messages stay finite. An entry that proves impossible becomes infinite in the terms, for good.
class MessagePassing {
 public:
  /// `graph` and `numbers` must outlive this, unchanged. `messages` may come from an earlier run on
  /// the graph, even one from before more regions were added.
  MessagePassing(const RegionGraph& graph, const CountingNumbers& numbers,
                 std::vector<double> messages = {});

  /// Visits each region that has parents. Returns the largest correction to a λ that was called
  /// for.
  double sweep(const Sweep& sweep, const Progress& progress = {});
  /// Sweeps run from the roots of a tree to its leaves, so Bethe's are exact after one each way.
  bool follows_tree() const { return follows_tree_; }
  /// In table entries.
  std::size_t sweep_work() const { return schedule_.work(); }

  /// Recomputes the terms, which sweeps update in place, from the messages. It rounds down, so that
  /// they then add up to no more than the energy of any labeling.
  void refresh();

  /// Writes B, and returns the temperature at which b_r ∝ exp(−B / temperature).
  double belief_energies(int region, double epsilon, double* belief) const;

  /// θ̃_r.
  std::span<const double> term(int region) const {
    return graph_.regions().part(std::span(terms_), region);
  }
  /// λ.
  const double* message(int link) const { return &state_[message_starts_[link]]; }
  /// Where a link's λ lies in `state`.
  std::size_t message_start(int link) const { return message_starts_[link]; }
  /// κ, or null.
  const double* conditional(int link) const {
    return numbers_.conditional(link) == 0 ? nullptr : &state_[conditional_starts_[link]];
  }

  const RegionGraph& graph() const { return graph_; }
  const Links& links() const { return links_; }
  const CountingNumbers& numbers() const { return numbers_; }

  /// Every λ, in the order of the links.
  std::vector<double> messages() const { return {state_.data(), state_.data() + message_count_}; }
  /// Every λ, and then every κ.
  std::span<const double> state() const { return state_; }
  /// Adds to the state, and refreshes.
  void move(std::span<const double> change);

 private:
  /// What a visit needs to know of a link, in the order in which sweeps need it.
  struct Arm {
    std::size_t parent_term;
    std::size_t message;
    double parent_number;
    int parent_size;
    int layout;
  };

  /// One thread's own.
  struct Worker {
    std::vector<MarginalRequest> requests;
    Scratch tables;
    Scratch kernel;
    double largest_change = 0;
  };

  /// B, then each μ_p, then room for one more table.
  struct Gathered {
    double* tables;
    /// ĉ_r.
    double total_number;
  };

  /// `Size` is the region's table size where that is known at compile time, and else 0.
  template <int Size>
  Gathered gather(int region, double epsilon, Worker& worker) const;
  template <int Size>
  void visit(int region, const Sweep& sweep, Worker& worker);
  void update_conditional(int link, const double* marginal, const Sweep& sweep);

  double* mutable_term(int region) {
    return graph_.regions().part(std::span(terms_), region).data();
  }
  double message_cap(double epsilon) const { return energy_cap_ + epsilon * entropy_cap_; }

  const RegionGraph& graph_;
  const CountingNumbers& numbers_;
  Links links_;
  Schedule schedule_;
  bool follows_tree_ = false;
  std::vector<double> terms_;
  std::vector<double> state_;
  std::size_t message_count_ = 0;
  std::vector<std::size_t> message_starts_;
  std::vector<std::size_t> conditional_starts_;
  Groups<Arm> arms_;
  double energy_cap_ = 0;
  double entropy_cap_ = 0;
  mutable tbb::enumerable_thread_specific<Worker> workers_;
};

}  // namespace normprod::graph
