#pragma once

#include <normprod/io/npy.h>
#include <normprod/io/uai.h>
#include <normprod/jobs/job.h>
#include <normprod/solver/graph_solver.h>
#include <normprod/solver/grid_solver.h>
#include <normprod/solver/pairwise_solver.h>

namespace normprod::jobs {

/// Each kind of model has options of its own, and refuses the other's.
Options cost_volume_options();
Options factor_graph_options();
const Vocabulary& solve_vocabulary();

/// In C order, and in the caller's memory. One that was not given has no numbers.
struct ArrayView {
  Shape shape;
  NumbersView numbers;
};

/// The arrays of a pairwise model, or only their shapes. docs/grid-models.md gives those.
template <class Array>
struct PairwiseArrays {
  Array costs;
  Array edge_weights;
  Array edges;
  Array label_costs;
  /// Labels, negative where unknown.
  Array truth;
};

using PairwiseInputs = PairwiseArrays<ArrayView>;
using PairwiseShapes = PairwiseArrays<std::optional<Shape>>;

/// Costs for the nodes of an image, a volume or an edge list. Its arrays must outlive the job.
class PairwiseJob final : public Job {
 public:
  /// Each solve starts from `warm_start`, if that is not null, and leaves its own end in it.
  PairwiseJob(const PairwiseInputs& inputs, Settings given, DualState* warm_start = nullptr);

  /// What the constructor would refuse, told from the settings and the shapes, before the arrays
  /// are read.
  static void check_ahead(const PairwiseShapes& shapes, const Settings& settings);

  /// Its beliefs need the output of that name in the settings.
  const PairwiseSolution& solution() const { return solution_; }
  /// The labels of an image, or of some slices of a volume. An edge list has no picture.
  Picture labels() const;

  std::optional<Pictures> pictures() const override;

 private:
  SolveOptions defaults(std::optional<double> epsilon) const override;
  Temperatures temperatures() const override;
  Outcome outcome() const override;
  Report solve(const SolveOptions& options, const Progress& progress) override;

  PairwiseSolution solve_within(std::size_t bytes, const SolveOptions& options) const;
  double typical_step() const;

  PairwiseProblem problem_;
  DualState* warm_start_;
  Buffer<EdgeList::Ends> ends_;
  /// NaN where unknown.
  Buffer<float> truth_;
  PairwiseSolution solution_;
};

struct GraphInputs {
  FactorGraph model;
  UaiEvidence evidence;
  std::optional<UaiAnswer> truth;
};

/// The model, with the files that the settings "evidence" and "truth" name.
GraphInputs with_files_named(FactorGraph model, const Settings& settings);

/// End to end.
std::vector<double> all_probabilities(const Marginals& marginals);

/// Any factor graph.
class GraphJob final : public Job {
 public:
  GraphJob(GraphInputs inputs, Settings given);

  const UaiAnswer& answer() const { return answer_; }
  /// Under any task. For beliefs, it is read off them.
  const Labeling& labeling() const { return labeling_; }

 private:
  SolveOptions defaults(std::optional<double> epsilon) const override;
  Temperatures temperatures() const override;
  Outcome outcome() const override;
  Report solve(const SolveOptions& options, const Progress& progress) override;

  void describe_model(const GraphSolution& solution, Report& report) const;

  GraphInputs inputs_;
  GraphOptions options_;
  UaiAnswer answer_;
  Labeling labeling_;
  Outcome outcome_;
};

}  // namespace normprod::jobs
