#pragma once

#include <normprod/core/errors.h>
#include <normprod/core/require.h>
#include <normprod/jobs/job.h>
#include <normprod/solver/grid_solver.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

// What the jobs that solve a grid have in common.

namespace normprod::jobs {

/// Suits beliefs that are kept as float32.
constexpr double grid_residual = 1e-4;

inline void check_grid_entropy(const Settings& settings) {
  require<UsageError>(std::ranges::count(settings.all("entropy"), name(Entropy::convex_bethe)) == 0,
                      "{} convex-bethe is for UAI models; use trw, bethe or uniform",
                      settings.spell("entropy"));
}

inline void check_beliefs_for(const char* output, const Settings& settings, double epsilon) {
  require<UsageError>(epsilon > 0 || !settings.has(output), "{} needs an {} above 0",
                      settings.spell(output), settings.spell("epsilon"));
}

/// An empty `image` was not given. `whose` names what has the wanted size.
inline void check_size(const char* input, const cv::Mat& image, cv::Size wanted,
                       std::string_view whose) {
  if (image.empty() || image.size() == wanted) return;
  throw InvalidInput(input, fmt::format("its size is {} × {}, but {} is {} × {}", image.cols,
                                        image.rows, whose, wanted.width, wanted.height));
}

/// The price of one step between neighbours. Results melt where ε passes it.
inline double step_price(const Smoothness& smoothness, double edge_weight = 1) {
  const double price = smoothness.cost(1) * edge_weight;
  return std::isnormal(price) ? price : 1;
}

/// From the solver's margins, the uncertainty at this ε. There is none at 0.
inline Picture rival_odds(const cv::Mat& margin, double epsilon) {
  cv::Mat odds = cv::Mat::zeros(margin.size(), CV_32F);
  if (epsilon > 0) cv::exp(margin / -epsilon, odds);
  return {"Uncertainty", odds, Look::quantity, "",
          "The odds of the best clearly different value against the chosen one: 0 is sure, and 1 "
          "is a toss-up."};
}

inline void record_model(Report& report, const Smoothness& smoothness, Update update) {
  report.settings.insert({{"smoothness", std::string(name(smoothness.penalty))},
                          {"weight", smoothness.weight},
                          {"truncation", smoothness.truncation},
                          {"update", std::string(name(update))}});
}

}  // namespace normprod::jobs
