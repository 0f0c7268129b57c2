#include "pairwise/sweep_ascent.h"

#include <normprod/core/chunks.h>

#include "pairwise/certificate.h"
#include "pairwise/memory.h"
#include "pairwise/moves.h"
#include "pairwise/tuning.h"

namespace normprod::pairwise {

SweepAscent::SweepAscent(const PairwiseProblem& problem, const SolveOptions& options,
                         const PairwiseOptions& own_options)
    : model_(problem, options),
      options_(own_options),
      memory_limit_(own_options.memory_limit.value_or(SIZE_MAX)),
      float_bytes_(bytes_at(Precision::float32, problem, options)),
      double_bytes_(bytes_at(Precision::float64, problem, options)),
      scaling_(model_.scaling(Precision::float32)) {
  if (!scaling_.resolved && can_raise_precision()) scaling_ = model_.scaling(Precision::float64);
  engine_ = make_engine(model_, scaling_);
}

search::Ascent::Traits SweepAscent::traits() const {
  const PairwiseProblem& problem = model_.problem;
  return {
      problem.nodes(), problem.labels, problem.costs, model_.entropy, model_.magnitudes.integral,
      options_.polish, search_tuning};
}

std::optional<double> SweepAscent::iterate(const search::Pass& pass) {
  ++iterations_;
  const bool reads = pass.read_rivals || (pass.read_labels && options_.margin);
  readings_.beliefs = Buffer<float>();
  if (reads) readings_.contests.resize(model_.problem.nodes());
  const bool convex = model_.entropy != Entropy::bethe;
  const Sweep forward{.epsilon = pass.epsilon,
                      .rough = pass.rough,
                      .proves = convex && pass.epsilon == 0,
                      .readings = reads ? &readings_ : nullptr};
  const double bound = sweep_both_ways(forward).dual;
  if (pass.read_labels) {
    engine_->decode();
    labels_from_beliefs_ = false;
  }
  if (!convex || model_.epsilon > 0) return std::nullopt;
  // The momentum has overshot (O'Donoghue and Candès, 2015).
  if (forward.proves && bound < std::exchange(last_bound_, bound)) since_restart_ = 0;
  // Annealing makes do with the bound from before, as a new one would take a second engine.
  return tightened(model_.magnitudes.integral, last_bound_);
}

SweepFigures SweepAscent::sweep_both_ways(Sweep forward, Readings* backward_readings) {
  constexpr MomentumTuning tuned;
  forward.entropy = model_.entropy;
  if (forward.epsilon > 0) need_shares();
  const Sweep back{.backward = true,
                   .entropy = forward.entropy,
                   .epsilon = forward.epsilon,
                   .rough = forward.rough,
                   .readings = backward_readings};
  if (!options_.plain && model_.entropy != Entropy::bethe) {
    forward.momentum = std::min(since_restart_ / (since_restart_ + tuned.lag), tuned.most);
    ++since_restart_;
  }
  engine_->sweep(back);
  return engine_->sweep(forward);
}

void SweepAscent::need_shares() {
  if (model_.entropy == Entropy::trw && model_.shares.empty())
    model_.shares = model_.schedule.chain_shares();
}

double SweepAscent::dual(Precision precision, Entropy entropy, double epsilon) {
  return make_engine(model_, model_.scaling(precision), engine_.get())
      ->sweep({.backward = true, .entropy = entropy, .epsilon = epsilon, .proves = true})
      .dual;
}

double SweepAscent::lower_bound() {
  return tightened(model_.magnitudes.integral, dual(scaling_.precision, Entropy::trw, 0));
}

Annealing SweepAscent::annealing(int round) const {
  const double weight = model_.magnitudes.typical_weight * model_.magnitudes.step;
  return search::annealing_round(round, options_.plain ? 0 : weight, model_.epsilon);
}

double SweepAscent::rounding_loss(const GridLabeling& /*labeling*/) const {
  if (model_.magnitudes.forbids) return HUGE_VAL;
  const double per_edge = 3 + model_.magnitudes.longest_penalty;
  return (static_cast<double>(model_.problem.nodes()) +
          per_edge * static_cast<double>(model_.schedule.slots())) *
         resolution();
}

/// Each message loses half a unit on average.
double SweepAscent::belief_error(double epsilon) const {
  return std::min((model_.adjacency.max_degree() / 2.0 + 2) * resolution() / epsilon, 0.1);
}

bool SweepAscent::can_raise_precision() const {
  return scaling_.precision == Precision::float32 && double_bytes_ <= memory_limit_;
}

void SweepAscent::raise_precision() {
  scaling_ = model_.scaling(Precision::float64);
  engine_ = make_engine(model_, scaling_, engine_.get());
  since_restart_ = 0;
}

GridLabeling SweepAscent::labeling() {
  if (!labels_from_beliefs_) return engine_->labeling();
  GridLabeling labeling(readings_.contests.size());
  std::ranges::transform(readings_.contests, labeling.begin(),
                         [](const Readings::Contest& contest) { return contest.labels[0]; });
  return labeling;
}

std::vector<search::Rivals> SweepAscent::closest_rivals(std::size_t count) {
  const Buffer<Readings::Contest>& contests = readings_.contests;
  // About what a node takes as a rival, in two offers, and in a move.
  constexpr std::size_t bytes_per_doubt = 200;
  count = std::min(count, spare_bytes() / bytes_per_doubt);
  const double doubt = search::lead_of_closest(
      count, contests.size(), [&](std::size_t node) { return contests[node].lead; });
  const auto parts = map_chunks(contests.size(), [&](std::size_t node, std::size_t end) {
    std::vector<search::Rivals> part;
    for (; node < end; ++node) {
      const auto [lead, labels] = contests[node];
      if (lead <= doubt) part.push_back({static_cast<int>(node), {labels[0], labels[1]}});
    }
    return part;
  });
  std::vector<search::Rivals> found;
  for (const auto& part : parts) found.insert(found.end(), part.begin(), part.end());
  if (!options_.margin) readings_.contests = Buffer<Readings::Contest>();
  return found;
}

void SweepAscent::deliver(GridSolution& solution) {
  solution.beliefs = std::exchange(readings_.beliefs, {});
  if (!options_.margin) return;
  solution.margin.resize(readings_.contests.size());
  std::ranges::transform(readings_.contests, solution.margin.begin(), &Readings::Contest::lead);
}

double SweepAscent::energy(GridLabeling& labeling) const {
  return normprod::energy(model_.problem, labeling);
}

std::size_t SweepAscent::spare_bytes() const {
  return memory_limit_ - (double_bytes_ <= memory_limit_ ? double_bytes_ : float_bytes_);
}

std::unique_ptr<search::Moves> SweepAscent::moves(Monitor& monitor) const {
  return std::make_unique<Moves>(CutTerms(model_, spare_bytes()), monitor.progress());
}

/// Two plain sweeps give each node the marginal of the edges behind it, and of those ahead.
search::BeliefFigures SweepAscent::read_beliefs(double epsilon) {
  readings_.contests.resize(model_.problem.nodes());
  readings_.beliefs.resize(count_of(model_.problem.costs));
  labels_from_beliefs_ = true;
  since_restart_ = 0;
  const double residual =
      sweep_both_ways({.epsilon = epsilon, .readings = &readings_}, &readings_).belief_change;
  return {expected_energy(model_, *engine_, readings_.beliefs), residual};
}

double SweepAscent::most_entropy() const {
  std::size_t terms = 0;
  for (int node = 0; node < model_.adjacency.nodes(); ++node)
    terms += model_.entropy == Entropy::uniform ? std::max(model_.adjacency.degree(node), 1) : 1;
  return static_cast<double>(terms) * std::log(model_.problem.labels);
}

search::FreeEnergyBracket SweepAscent::bracket_free_energy(double epsilon,
                                                           std::span<const float> beliefs) {
  return {dual(Precision::float64, model_.entropy, epsilon),
          free_energy(model_, *engine_, beliefs)};
}

}  // namespace normprod::pairwise
