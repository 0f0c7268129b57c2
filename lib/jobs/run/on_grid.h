#pragma once

#include <normprod/core/errors.h>
#include <normprod/core/require.h>
#include <normprod/jobs/job.h>
#include <normprod/solver/grid_solver.h>

#include <algorithm>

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

inline void record_model(Report& report, const Smoothness& smoothness, Update update) {
  report.settings.insert({{"smoothness", std::string(name(smoothness.penalty))},
                          {"weight", smoothness.weight},
                          {"truncation", smoothness.truncation},
                          {"update", std::string(name(update))}});
}

}  // namespace normprod::jobs
