#include "run/interrupted.h"

#include <fmt/core.h>
#include <normprod/jobs/job.h>

namespace normprod::jobs {
namespace {

/// A default limit suits the default ε. This one lets any ε settle.
constexpr int fair_iterations = 20;
/// About how many runs a comparison has, for sharing out the progress before that is known.
constexpr double usual_runs = 4;

}  // namespace

std::vector<Settings> Job::settings_of_runs() const {
  std::vector<std::string> epsilons = settings_.all("epsilon");
  if (!settings_.from_user("epsilon")) {
    epsilons.clear();
    for (const double epsilon : epsilon_ladder()) epsilons.push_back(fmt::format("{:g}", epsilon));
  }
  std::vector<std::string> entropies = settings_.all("entropy");
  if (entropies.empty()) entropies.emplace_back();

  Settings shared = settings_;
  shared.erase("epsilon");
  shared.erase("entropy");
  if (!shared.from_user("max-iterations") &&
      solve_options(shared).max_iterations.value_or(fair_iterations) < fair_iterations) {
    shared.set("max-iterations", {std::to_string(fair_iterations)});
  }
  std::vector<Settings> runs;
  for (const std::string& entropy : entropies) {
    for (const std::string& epsilon : epsilons) {
      Settings& run = runs.emplace_back(shared);
      run.set("epsilon", {epsilon});
      if (!entropy.empty()) run.set("entropy", {entropy});
    }
  }
  return runs;
}

Comparison Job::compare(const Progress& progress) {
  const Stopwatch total;
  const double preparation = preparation_share() / usual_runs;
  prepare(progress.part(0, preparation));
  const Progress solving = progress.part(preparation, 1);
  const std::vector<Settings> runs = settings_of_runs();
  Comparison comparison;
  for (std::size_t k = 0; k < runs.size() && (k == 0 || !solving.stopped()); ++k) {
    const Stopwatch compute;
    const Progress part = solving.part(1.0 * k / runs.size(), (k + 1.0) / runs.size());
    try {
      comparison.runs.push_back(solve_with(runs[k], part));
    } catch (const Interrupted&) {
      if (k == 0) throw;
      comparison.runs.back().warnings.emplace_back(
          "The comparison was interrupted, so its later runs are missing.");
      break;
    }
    Report& report = comparison.runs.back();
    report.seconds = {compute.seconds(), compute.seconds()};
    comparison.settings.push_back(runs[k]);
    if (std::optional<Pictures> drawn = pictures()) comparison.pictures.push_back(*drawn);
  }
  comparison.seconds = {total.seconds(), total.seconds()};
  return comparison;
}

}  // namespace normprod::jobs
