#pragma once

#include <normprod/model/pairwise_mrf.h>
#include <normprod/solver/summary.h>

#include <vector>

// The solvers that users would otherwise pick, on one thread. Each gives its best figures after
// every iteration, and ends after `seconds` at the latest.

/// TRW-S (Kolmogorov, 2006) in doubles, with distance transforms. It stops at `gap`.
std::vector<normprod::TracePoint> run_trws(const normprod::PairwiseProblem& model, double gap,
                                           double seconds);

/// α-expansion (Boykov, Veksler and Zabih, 2001) on our own minimum cut, until a cycle gains
/// nothing. With two labels it is one cut.
std::vector<normprod::TracePoint> run_expansion(const normprod::PairwiseProblem& model,
                                                double seconds);
