#include "conclusion.h"

#include "figures.h"

#include <fmt/core.h>

#include <algorithm>

namespace normprod {
namespace {

/// The error against the truth, or without one the energy.
std::string measure_name(const Report& run) {
  return run.errors.empty() ? "energy" : run.errors.front().label;
}

std::string measure_text(const Report& run) {
  return run.errors.empty() ? format_energy(run.summary.energy) : format_error(run.errors.front());
}

double measure_score(const Report& run) {
  return run.errors.empty() ? run.summary.energy : score_of(run.errors.front());
}

/// Marginals and Z are not meant to have little energy, but to be the model's own.
bool seeks_probabilities(std::span<const Report> runs) {
  return runs.front().errors.empty() &&
         std::ranges::any_of(runs, [](auto& run) { return run.figures.contains("log10_z"); });
}

Conclusion name_the_true_temperature(std::span<const Report> runs) {
  const bool has_it = std::ranges::any_of(runs, [](auto& run) { return run.summary.epsilon == 1; });
  return {.verdict = has_it
                         ? "ε = 1 is best: only there are the probabilities the model's own."
                         : "No setting is best: only ε = 1 gives the model's own probabilities."};
}

Conclusion name_the_best(std::span<const Report> runs) {
  const auto best = std::ranges::min_element(runs, {}, measure_score);
  const std::string name = measure_name(*best);
  const std::string text = measure_text(*best);
  if (std::ranges::count(runs, text, measure_text) == std::ssize(runs)) {
    return {.verdict = fmt::format("No setting is best: all have {} {}.", name, text)};
  }
  return {best - runs.begin(), "best",
          fmt::format("{} is best by {} ({}), {}.", setting_label(*best, runs), name, text,
                      best->errors.empty() ? "the only measure that there is without a truth"
                                           : "measured against the truth")};
}

/// From the coldest run to the hottest, under the first run's entropy.
std::string what_heat_does(std::span<const Report> runs) {
  const Report* cold = &runs.front();
  const Report* hot = cold;
  for (const Report& run : runs) {
    if (run.entropy != cold->entropy) continue;
    if (run.summary.epsilon < cold->summary.epsilon) cold = &run;
    if (run.summary.epsilon > hot->summary.epsilon) hot = &run;
  }
  if (cold == hot) return "";
  std::string effect =
      seeks_probabilities(runs) ? "the probabilities even out"
      : measure_text(*cold) == measure_text(*hot)
          ? "that figure ends where it began"
          : fmt::format("that figure goes from {} to {}", measure_text(*cold), measure_text(*hot));
  // Changes are measured from the first run, which may be either end.
  const Report* other = cold == &runs.front() ? hot : hot == &runs.front() ? cold : nullptr;
  if (other != nullptr && other->change) {
    effect +=
        fmt::format(", and {} {}", format_percent(other->change->percent), other->change->words);
  }
  return fmt::format(" As ε rises from {:g} to {:g}, {}.", cold->summary.epsilon,
                     hot->summary.epsilon, effect);
}

std::string why_the_textbook_model(const Report& own) {
  return fmt::format(
      "These runs are of the plain textbook model, because the default model is so sure of itself "
      "that ε hardly changes its result. That result{} is shown with them.",
      own.errors.empty() ? "" : fmt::format(", with {} {},", measure_name(own), measure_text(own)));
}

}  // namespace

Conclusion conclude(std::span<const Report> runs, const std::optional<DefaultResult>& beside) {
  Conclusion conclusion;
  if (runs.size() > 1) {
    conclusion = seeks_probabilities(runs) ? name_the_true_temperature(runs) : name_the_best(runs);
    conclusion.verdict += what_heat_does(runs);
  }
  if (beside) {
    conclusion.mark += " ε";  // The default result may well be better still.
    conclusion.about_model = why_the_textbook_model(beside->report);
  }
  return conclusion;
}

}  // namespace normprod
