// One chain would leave all lanes but one empty, so this runs the message kernels on plain doubles.
// Those are not rounded to whole units, and keep weak edges beside strong ones.

#define HWY_COMPILE_ONLY_SCALAR

#include "grid/shortcuts/chain.h"

#include "grid/messages/messages-inl.h"

namespace normprod::grid {
namespace {

namespace lanes = HWY_NAMESPACE;
using V = lanes::Vector<double>;
using lanes::all;
using lanes::numbers;

constexpr double highest = ceiling(Precision::float64);

/// The model in units that give `range` the lanes' whole height. Whatever lies above is clipped.
class Chain {
 public:
  Chain(const EngineSetup& setup, double range)
      : model_(setup.model),
        labels_(model_.labels),
        length_(static_cast<int>(model_.pixels())),
        units_(units_for(range, highest)),
        truncation_(model_.smoothness.penalty == Penalty::potts ? 1 : model_.smoothness.truncation),
        shape_(lanes::message_shape(model_, setup.magnitudes.max_shift,
                                    setup.magnitudes.max_weight * units_, highest)),
        costs_(labels_),
        ahead_(model_.pixels() * labels_ + shape_.room()) {}

  /// Sends the messages from the end to the start. Returns the softmin of all energies, rounded
  /// both ways.
  std::pair<double, double> backward(double epsilon) {
    long double base = 0;
    long double above = 0;
    double magnitude = 0;
    with_messenger(epsilon, [&](lanes::Messenger<V>& messenger, V* message) {
      for (int i = length_ - 1; i >= 0; --i) {
        const double least_cost = read_costs(i);
        base += least_cost;
        magnitude += std::abs(least_cost);
        std::copy_n(numbers(message), labels_, ahead(i));
        const V least = add_costs(message, messenger.source());
        if (i > 0) messenger.send(edge(i - 1).reversed(), least, message);
        above += i > 0 ? least.raw : to_probabilities(numbers(messenger.source()), epsilon);
      }
    });
    above /= units_;
    // Each step rounds a few times for each label, on numbers no greater than the best path's sum.
    const double heat = epsilon == 0 ? 0 : length_ * (1 + std::log(labels_));
    const double error = 0x1p-50 * length_ * labels_ * (std::abs(above) + epsilon * heat) +
                         rounding_margin * magnitude +
                         (epsilon * units_ < lanes::coldest ? heat / units_ : 0);
    return {static_cast<double>(base + above - error), static_cast<double>(base + above + error)};
  }

  /// After `backward` at ε = 0.
  GridLabeling best_labeling() {
    GridLabeling labeling(length_);
    for (int i = 0; i < length_; ++i) {
      read_costs(i);
      Smoothness behind = model_.smoothness;
      behind.weight = i > 0 ? edge_weight(i - 1) * units_ : 0;
      const int previous = i > 0 ? labeling[i - 1] - model_.offset(i) : 0;
      for (int l = 0; l < labels_; ++l) costs_[l] += ahead(i)[l] + behind.cost(l - previous);
      labeling[i] =
          model_.offset(i) + static_cast<int>(std::ranges::min_element(costs_) - costs_.begin());
    }
    return labeling;
  }

  /// After `backward` at this ε: reads each pixel's marginal into `solution`, and returns θ·b.
  double forward(double epsilon, const GridOptions& wanted, GridSolution& solution) {
    solution.margin.resize(wanted.margin ? length_ : 0);
    solution.beliefs.resize(wanted.beliefs ? model_.pixels() * labels_ : 0);
    solution.mean.resize(wanted.moments ? length_ : 0);
    solution.deviation.resize(solution.mean.size());
    long double expected = 0;
    with_messenger(epsilon, [&](lanes::Messenger<V>& messenger, V* message) {
      lanes::SoftMessenger<V, lanes::Expectation<V>> expectation(
          shape_, workspace_, lanes::Expectation<V>(std::max(epsilon * units_, 1e-20)));
      V* edge_costs = workspace_.take<V>(shape_.room());
      lanes::fill(edge_costs, labels_, all<V>(0));
      std::vector<double> marginal(labels_);
      for (int i = 0; i < length_; ++i) {
        expected += read_costs(i);
        const V least = add_costs(message, messenger.source());
        for (int l = 0; l < labels_; ++l) marginal[l] = messenger.source()[l].raw + ahead(i)[l];
        const int best = static_cast<int>(std::ranges::min_element(marginal) - marginal.begin());
        if (wanted.margin)
          solution.margin[i] = static_cast<float>(margin_of(marginal, best) / units_);
        if (epsilon > 0) {
          solution.labeling[i] = model_.offset(i) + best;
          to_probabilities(marginal.data(), epsilon);
          write_beliefs(marginal, i, solution);
          for (int l = 0; l < labels_; ++l)
            expected += marginal[l] * (costs_[l] + edge_costs[l].raw) / units_;
        }
        if (i + 1 == length_) break;
        std::copy_n(messenger.source(), labels_, expectation.source());
        if (epsilon > 0) expectation.send(edge(i), least, edge_costs);
        messenger.send(edge(i), least, message);
      }
    });
    return static_cast<double>(expected);
  }

 private:
  template <class Use>
  void with_messenger(double epsilon, const Use& use) {
    workspace_.begin_task();
    lanes::with_messenger<V>(shape_, epsilon * units_, false, workspace_,
                             [&](lanes::Messenger<V>& messenger) {
                               V* message = workspace_.take<V>(shape_.room());
                               lanes::fill(message, labels_, all<V>(0));
                               use(messenger, message);
                             });
  }

  double* ahead(int position) { return &ahead_[static_cast<std::size_t>(position) * labels_]; }

  double edge_weight(int position) const {
    const std::size_t first = model_.width == 1 ? model_.pixels() : 0;
    return model_.smoothness.weight * model_.edge_weight(first + position);
  }

  lanes::Edge<V> edge(int position) const {
    const double weight = std::min(edge_weight(position) * units_, highest);
    return {all<V>(weight), all<V>(weight == 0 ? 0 : std::min(weight * truncation_, highest)),
            all<V>(model_.offset(position + 1) - model_.offset(position))};
  }

  /// Fills `costs_`, counted from their least, and returns that in units of energy.
  double read_costs(int position) {
    return std::visit(
        [&](auto all_costs) -> double {
          const auto given =
              all_costs.subspan(static_cast<std::size_t>(position) * labels_, labels_);
          const double least = std::ranges::min(given);
          for (int l = 0; l < labels_; ++l)
            costs_[l] = std::min((given[l] - least) * units_, 8 * highest);
          return least;
        },
        model_.costs);
  }

  V add_costs(const V* message, V* sums) const {
    return lanes::tabulate(labels_, sums,
                           [&](int l) { return all<V>(costs_[l] + message[l].raw); });
  }

  /// In place, and only at ε > 0. Returns the softmin.
  double to_probabilities(double* energies, double epsilon) const {
    const std::span values(energies, labels_);
    const double least = std::ranges::min(values);
    if (epsilon == 0) return least;
    double total = 0;
    for (double& value : values) total += value = std::exp((least - value) / units_ / epsilon);
    for (double& value : values) value /= total;
    return least - epsilon * units_ * std::log(total);
  }

  double margin_of(const std::vector<double>& marginal, int best) const {
    double margin = highest;
    for (int l = 0; l < labels_; ++l) {
      if (std::abs(l - best) > 1) margin = std::min(margin, marginal[l] - marginal[best]);
    }
    return margin;
  }

  void write_beliefs(const std::vector<double>& beliefs, std::size_t pixel,
                     GridSolution& solution) const {
    if (!solution.beliefs.empty()) std::ranges::copy(beliefs, &solution.beliefs[pixel * labels_]);
    if (solution.mean.empty()) return;
    double mean = 0;
    double variance = 0;
    for (int l = 0; l < labels_; ++l) mean += beliefs[l] * l;
    for (int l = 0; l < labels_; ++l) variance += beliefs[l] * (l - mean) * (l - mean);
    solution.mean[pixel] = static_cast<float>(mean + model_.offset(pixel));
    solution.deviation[pixel] = static_cast<float>(std::sqrt(variance));
  }

  const GridProblem& model_;
  int labels_;
  int length_;
  double units_;
  double truncation_;
  lanes::MessageShape shape_;
  Workspace workspace_;
  std::vector<double> costs_;
  /// For each pixel, the message from the rest of the chain.
  Buffer<double> ahead_;
};

/// With every pixel at its least cost, and no edge paid.
double least_conceivable_energy(const GridProblem& model) {
  return std::visit(
      [&](auto costs) {
        long double sum = 0;
        for (std::size_t first = 0; first < costs.size(); first += model.labels) {
          sum += std::ranges::min(costs.subspan(first, model.labels));
        }
        return static_cast<double>(sum);
      },
      model.costs);
}

}  // namespace

bool is_exact_chain(const GridProblem& model, Entropy entropy) {
  return std::min(model.width, model.height) == 1 &&
         (entropy != Entropy::uniform || model.pixels() == 1);
}

GridSolution solve_chain(const EngineSetup& setup, Monitor& monitor) {
  const GridProblem& model = setup.model;
  const double epsilon = monitor.options().epsilon;
  const double full_range = 5 * dearest_edge(model, setup.magnitudes) + 128 * epsilon;
  GridSolution solution;
  // No edge of the best labeling costs more than all of a labeling's. Where that is far below the
  // dearest edge, a second look with that range tells the weakest apart.
  for (double range = full_range;;) {
    Chain chain(setup, range);
    monitor.offer_bound(tightened(setup.magnitudes.integral, chain.backward(0).first));
    if (epsilon > 0) break;
    if (range == full_range && setup.options.margin) chain.forward(0, setup.options, solution);
    solution.labeling = chain.best_labeling();
    const double found = energy(model, solution.labeling);
    const double finer = 8 * (found - least_conceivable_energy(model));
    if (!(finer > 0 && finer < 1e-3 * range)) break;
    range = finer;
  }
  if (epsilon > 0) {
    Chain chain(setup, full_range);
    const auto [lower, upper] = chain.backward(epsilon);
    solution.labeling.resize(model.pixels());
    const double expected_energy = chain.forward(epsilon, setup.options, solution);
    monitor.set_epsilon_bound(epsilon * std::log(model.labels) *
                              static_cast<double>(model.pixels()));
    monitor.offer_free_energy(lower, upper, expected_energy);
  }
  monitor.offer_energy(energy(model, solution.labeling));
  monitor.end_iteration(epsilon, 0);
  solution.summary = monitor.finish(epsilon == 0 && monitor.gap_reached() ? StopReason::gap
                                                                          : StopReason::converged);
  return solution;
}

}  // namespace normprod::grid
