#pragma once

#include <normprod/jobs/solve.h>

// What the shapes of a pairwise model's arrays say about it.

namespace normprod::jobs {

PairwiseShapes shapes_of(const PairwiseInputs& inputs);

/// The model without its arrays. Throws InvalidInput or UsageError where the shapes do not suit
/// each other or the settings.
PairwiseProblem problem_of_shapes(const PairwiseShapes& shapes, const Settings& settings);

/// Of edges × 2 numbers. Throws InvalidInput on one that could be no node's.
Buffer<EdgeList::Ends> ends_of(const NumbersView& edges);

/// "pixel", "voxel" or "node".
std::string_view node_word(const PairwiseProblem& problem);

/// A sentence for the report.
std::string describe(const PairwiseProblem& problem);

/// A warning, if the costs look as if their labels were on the first axis.
std::optional<std::string> doubt_about_axes(const PairwiseProblem& problem);

}  // namespace normprod::jobs
