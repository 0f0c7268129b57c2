#pragma once

#include <normprod/io/npy.h>
#include <normprod/io/uai.h>
#include <normprod/jobs/job.h>
#include <normprod/solver/graph_solver.h>
#include <normprod/solver/grid_solver.h>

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

struct GridInputs {
  ArrayView costs;
  ArrayView edge_weights;
  /// Labels, negative where unknown. May be empty.
  cv::Mat truth;
  /// If not null, each solve starts from it, and leaves its own end in it.
  DualState* warm_start = nullptr;
};

/// A cost volume. Its arrays must outlive the job.
class GridJob final : public Job {
 public:
  GridJob(const GridInputs& inputs, Settings given);

  /// What the constructor would refuse, told from the settings and the shapes, before the arrays
  /// are read.
  static void check_ahead(const Shape& costs, const std::optional<Shape>& edge_weights,
                          const Settings& settings);

  /// Its beliefs need the output of that name in the settings.
  const GridSolution& solution() const { return solution_; }
  Picture labels() const;

  std::optional<Pictures> pictures() const override;

 private:
  SolveOptions defaults(std::optional<double> epsilon) const override;
  Temperatures temperatures() const override;
  Outcome outcome() const override;
  Report solve(const SolveOptions& options, const Progress& progress) override;

  double typical_step() const;

  GridProblem problem_;
  DualState* warm_start_;
  cv::Mat1f truth_;
  GridSolution solution_;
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
