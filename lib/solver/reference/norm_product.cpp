// Hazan and Shashua's norm-product, in energies. The letters are those of docs/algorithm.md.

#include <normprod/solver/reference.h>

#include <normprod/core/require.h>

#include <algorithm>
#include <cmath>

namespace normprod {
namespace {

using Table = ReferenceNormProduct::Table;

/// −T ln Σ exp(−f / T), and min f at T = 0.
double softmin(const Table& f, double temperature) {
  const double least = std::ranges::min(f);
  if (temperature == 0) return least;
  double sum = 0;
  for (const double value : f) sum += std::exp((least - value) / temperature);
  return least - temperature * std::log(sum);
}

Table theta(const RegionGraph& graph, int region) {
  return {graph.regions().energies(region).begin(), graph.regions().energies(region).end()};
}

void add(Table& sum, const Table& term) {
  std::ranges::transform(sum, term, sum.begin(), std::plus());
}

}  // namespace

ReferenceNormProduct::ReferenceNormProduct(const RegionGraph& graph, CountingNumbers numbers)
    : graph_(graph), c_(std::move(numbers)), links_of_(graph.region_count()) {
  validate(graph, c_);
  const auto finite = [](double energy) { return std::isfinite(energy); };
  require(graph.is_factor_graph() && std::ranges::all_of(graph.regions().all_energies(), finite),
          "the reference solver takes a factor graph with finite energies");
  for (int link = 0; link < graph.link_count(); ++link) {
    links_of_[graph.links()[link].child].push_back(link);
    links_of_[graph.links()[link].parent].push_back(link);
    n_.emplace_back(graph.regions().table_size(graph.links()[link].parent));
  }
}

/// n_iα = c_α (B / ĉ_i − m_α / ĉ_iα) − (c_iα / ĉ_iα) A_α
void ReferenceNormProduct::sweep(double epsilon) {
  for (int i = 0; i < graph_.variable_count(); ++i) {
    const Table b_i = b(i, epsilon);
    for (const int link : links_of_[i]) {
      const Table a = with_messages(graph_.links()[link].parent, link);
      const Table m_alpha = m(link, epsilon);
      const double c_hat_link = c_alpha(link) + c_.conditional(link);
      Table& n = n_[link];
      for (int x = 0; x < std::ssize(n); ++x) {
        const int x_i = state(link, x);
        n[x] = c_alpha(link) * (b_i[x_i] / c_hat(i) - m_alpha[x_i] / c_hat_link) -
               c_.conditional(link) / c_hat_link * a[x];
      }
      const double least = std::ranges::min(n);  // A message is free up to a constant.
      for (double& value : n) value -= least;
    }
  }
}

/// b_i ∝ exp(−B / (ε ĉ_i))
Table ReferenceNormProduct::belief(int variable, double epsilon) const {
  const double temperature = epsilon * c_hat(variable);
  Table belief = b(variable, epsilon);
  const double total = softmin(belief, temperature);
  for (double& value : belief) value = std::exp((total - value) / temperature);
  return belief;
}

/// Σ_α softmin_{ε c_α} (θ_α + Σ_i n_iα) + Σ_i softmin_{ε c_i} (θ_i + Σ_α softmin_{ε c_iα} (−n_iα))
double ReferenceNormProduct::dual(double epsilon) const {
  double sum = graph_.constant();
  for (int alpha = graph_.variable_count(); alpha < graph_.region_count(); ++alpha) {
    sum += softmin(with_messages(alpha, -1), epsilon * c_.regions[alpha]);
  }
  for (int i = 0; i < graph_.variable_count(); ++i) {
    Table term = theta(graph_, i);
    for (const int link : links_of_[i]) {
      Table minus_n = n_[link];
      for (double& value : minus_n) value = -value;
      add(term, softmin_onto(link, minus_n, epsilon * c_.conditional(link)));
    }
    sum += softmin(term, epsilon * c_.regions[i]);
  }
  return sum;
}

/// A_α = θ_α + Σ_{j≠i} n_jα
Table ReferenceNormProduct::with_messages(int factor, int except_link) const {
  Table a = theta(graph_, factor);
  for (const int link : links_of_[factor]) {
    if (link != except_link) add(a, n_[link]);
  }
  return a;
}

/// m_α = softmin_{ε ĉ_iα} of A_α over x_α \ x_i
Table ReferenceNormProduct::m(int link, double epsilon) const {
  return softmin_onto(link, with_messages(graph_.links()[link].parent, link),
                      epsilon * (c_alpha(link) + c_.conditional(link)));
}

/// B = θ_i + Σ_α m_α
Table ReferenceNormProduct::b(int variable, double epsilon) const {
  Table sum = theta(graph_, variable);
  for (const int link : links_of_[variable]) add(sum, m(link, epsilon));
  return sum;
}

/// ĉ_i = c_i + Σ_α c_α
double ReferenceNormProduct::c_hat(int variable) const {
  double sum = c_.regions[variable];
  for (const int link : links_of_[variable]) sum += c_alpha(link);
  return sum;
}

/// For each x_i, the softmin over the entries x_α that agree with it.
Table ReferenceNormProduct::softmin_onto(int link, const Table& energies,
                                         double temperature) const {
  std::vector<Table> slices(graph_.regions().size(graph_.links()[link].child));
  for (int x = 0; x < std::ssize(energies); ++x) slices[state(link, x)].push_back(energies[x]);
  Table result(slices.size());
  std::ranges::transform(slices, result.begin(),
                         [=](const Table& slice) { return softmin(slice, temperature); });
  return result;
}

/// The x_i in an entry of α's table, whose last variable runs fastest.
int ReferenceNormProduct::state(int link, int entry) const {
  const RegionLink ends = graph_.links()[link];
  const std::span<const int> scope = graph_.regions().scope(ends.parent);
  for (auto j = scope.rbegin(); *j != ends.child; ++j) entry /= graph_.regions().size(*j);
  return entry % graph_.regions().size(ends.child);
}

}  // namespace normprod
