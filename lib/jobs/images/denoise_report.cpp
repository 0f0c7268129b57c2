#include "images/denoise_report.h"

#include "run/on_grid.h"

#include <fmt/ranges.h>

namespace normprod::jobs {
namespace {

/// Past this, a terminal gets the range of the noise, and only the JSON report each plane's.
constexpr std::size_t most_planes_listed = 8;

void keep_common(std::map<std::string, Value>& common, const std::map<std::string, Value>& other) {
  std::erase_if(common, [&](const auto& entry) {
    const auto found = other.find(entry.first);
    return found == other.end() || found->second != entry.second;
  });
}

}  // namespace

std::string about_plane(std::size_t plane, std::size_t planes) {
  return planes == 1 ? "" : fmt::format("Plane {} of {}: ", plane + 1, planes);
}

Report plane_report(const Denoiser& denoiser, const DenoiseResult& result) {
  const Noise& noise = denoiser.noise();
  const DenoiseModel& model = denoiser.model();
  Report report{.model = result.scope,
                .settings = {{"noise", std::string(name(noise.kind))}, {"sigma", noise.sigma}},
                .figures = {{"noise_correlated", noise.correlated},
                            {"noise_depends_on_level", noise.depends_on_level},
                            {"salt_and_pepper_share", noise.salt_and_pepper},
                            {"random_impulse_share", noise.random_impulses}},
                .findings = {"Noise: " + describe(noise)},
                .warnings = denoiser.warnings()};
  record_model(report, model.smoothness, model.update);
  if (model.labels > 0) report.figures.emplace("labels", std::int64_t{model.labels});
  if (model.label_step) report.figures.emplace("label_step", *model.label_step);
  if (model.kind == DenoiseModel::Kind::labels) {
    report.findings.push_back(fmt::format("Label image: its {} values are kept", model.labels));
  }
  return report;
}

Report stack_report(std::span<const Report> reports, std::span<const std::size_t> places,
                    std::size_t planes) {
  Report stack{.model = fmt::format("The energy and the bound are sums over the independent models "
                                    "of {} planes, each with its own noise. The bound holds for "
                                    "that sum.",
                                    reports.size()),
               .settings = reports[0].settings,
               .figures = reports[0].figures};
  std::vector<double> sigmas;
  for (std::size_t k = 0; k < reports.size(); ++k) {
    const Report& report = reports[k];
    const std::string about = about_plane(places[k], planes);
    keep_common(stack.settings, report.settings);
    keep_common(stack.figures, report.figures);
    sigmas.push_back(std::get<double>(report.settings.at("sigma")));
    stack.findings.push_back(fmt::format("{}{}", about, fmt::join(report.findings, ". ")));
    for (const std::string& warning : report.warnings) {
      const auto repeats = [&](const std::string& earlier) { return earlier.ends_with(warning); };
      if (std::ranges::none_of(stack.warnings, repeats)) stack.warnings.push_back(about + warning);
    }
  }
  stack.figures.emplace("planes", stack.findings);
  if (reports.size() > most_planes_listed) {
    stack.findings = {fmt::format("Noise: σ from {:.3g} to {:.3g} in {} planes",
                                  std::ranges::min(sigmas), std::ranges::max(sigmas),
                                  reports.size())};
  }
  return stack;
}

}  // namespace normprod::jobs
