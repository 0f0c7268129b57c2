#include "page/viewer.h"

#include "figures.h"
#include "page/html.h"
#include "page/plane.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <cmath>

namespace normprod {
namespace {

constexpr std::string_view viewer_template =
#include "viewer.html.inc"
    ;

/// Keeps the page within what a phone's browser can hold.
int stride_for(cv::Size size, std::size_t panels) {
  constexpr double most_pixels = 20e6;
  constexpr double longest_side = 16'384;
  return static_cast<int>(std::ceil(std::max(std::sqrt(1.0 * size.area() * panels / most_pixels),
                                             std::max(size.width, size.height) / longest_side)));
}

/// The planes, in groups that each go into one panel.
struct Planes {
  std::vector<std::vector<Plane>> of_runs;
  std::vector<Plane> references;
  ColourScale result_scale;
};

ColourScale shared_scale(std::span<const Pictures> pictures, Picture Pictures::*which) {
  std::vector<cv::Mat> images;
  for (const Pictures& each : pictures) images.push_back((each.*which).values);
  return fit_scale((pictures.front().*which).look, images);
}

Planes collect_planes(std::span<const Pictures> pictures) {
  const Pictures& first = pictures.front();
  Planes planes{.result_scale = shared_scale(pictures, &Pictures::result)};
  ColourScale doubt_scale = shared_scale(pictures, &Pictures::uncertainty);
  doubt_scale.range.low = 0;
  for (std::size_t run = 0; run < pictures.size(); ++run) {
    planes.of_runs.push_back({{fmt::format("result-{}", run), pictures[run].result,
                               planes.result_scale, "result-colours"}});
    if (first.uncertainty.values.empty()) continue;
    planes.of_runs.back().push_back({fmt::format("uncertainty-{}", run), pictures[run].uncertainty,
                                     doubt_scale, "heat-colours", Fidelity::rough});
  }
  for (const Picture& input : first.inputs) {
    const bool like_result =
        input.look == first.result.look && input.values.depth() == first.result.values.depth();
    planes.references.push_back(
        {fmt::format("input-{}", planes.references.size()), input,
         like_result ? planes.result_scale : fit_scale(input.look, {&input.values, 1}),
         "result-colours", like_result ? Fidelity::values : Fidelity::looks});
  }
  if (!first.truth.empty()) {
    planes.references.push_back({"truth",
                                 {"Truth", first.truth, first.result.look, first.result.unit},
                                 planes.result_scale,
                                 "result-colours"});
  }
  return planes;
}

struct Panel {
  /// Tell the script what to show.
  std::string attributes;
  std::string title;
  std::string note;
  std::vector<Plane> planes;
};

std::string panel_html(const Panel& panel, int stride) {
  std::vector<std::string> planes(panel.planes.size());
  tbb::parallel_for(std::size_t{0}, planes.size(),
                    [&](std::size_t k) { planes[k] = plane_html(panel.planes[k], stride); });
  return fmt::format(
      R"(<figure class="panel" {}><figcaption><b>{}</b> <span>{}</span></figcaption>)"
      R"(<div class="view">{}</div></figure>)"
      "\n",
      panel.attributes, escaped(panel.title), escaped(panel.note), fmt::join(planes, ""));
}

std::string note_on(const Report& run) {
  std::string gap = "gap " + format_gap(run.summary.relative_gap());
  if (run.errors.empty()) return gap;
  return fmt::format("{} · {} {}", gap, run.errors.front().label, format_error(run.errors.front()));
}

/// A comparison has a panel for each run, and the reader picks what they show. A single run has a
/// panel for each thing that there is to show.
std::vector<Panel> arrange_panels(std::span<const Report> runs, const Pictures& first,
                                  const Planes& planes) {
  std::vector<Panel> panels;
  if (runs.size() > 1) {
    for (std::size_t run = 0; run < runs.size(); ++run) {
      panels.push_back({fmt::format(R"(data-run="{}")", run), setting_label(runs[run], runs),
                        note_on(runs[run]), planes.of_runs[run]});
    }
  } else {
    const auto add = [&](std::string_view layer, std::string title, std::string note = "") {
      panels.push_back({fmt::format(R"(data-run="0" data-layer="{}")", layer), std::move(title),
                        std::move(note)});
    };
    add("result", first.result.title, note_on(runs.front()));
    panels.back().planes = planes.of_runs.front();
    if (!first.uncertainty.values.empty()) add("uncertainty", first.uncertainty.title);
    if (!first.truth.empty()) add("error", "Error");
  }
  for (const Plane& plane : planes.references) {
    panels.push_back(
        {fmt::format(R"(data-plane="{}")", plane.id), plane.picture.title, "", {plane}});
  }
  return panels;
}

std::string layer_buttons(const Pictures& first) {
  const auto button = [](std::string_view layer, std::string_view title) {
    return fmt::format(R"(<button type="button" data-layer="{}">{}</button>)", layer,
                       escaped(title));
  };
  return button("result", first.result.title) +
         (first.uncertainty.values.empty() ? "" : button("uncertainty", "Uncertainty")) +
         button("difference", "Difference") + (first.truth.empty() ? "" : button("error", "Error"));
}

}  // namespace

std::string viewer_html(std::span<const Report> runs, std::span<const Pictures> pictures) {
  const Pictures& first = pictures.front();
  const Planes planes = collect_planes(pictures);
  const std::vector<Panel> panels = arrange_panels(runs, first, planes);
  const cv::Size size = first.result.values.size();
  const int stride = stride_for(size, panels.size());
  std::vector<std::string> html(panels.size());
  tbb::parallel_for(std::size_t{0}, html.size(),
                    [&](std::size_t k) { html[k] = panel_html(panels[k], stride); });

  using namespace fmt::literals;
  return fmt::format(
      fmt::runtime(viewer_template), "stride"_a = stride, "tolerance"_a = first.tolerance,
      "aspect"_a = size.aspectRatio(), "last_panel"_a = panels.size() - 1,
      "layers"_a = runs.size() > 1 ? layer_buttons(first) : "", "panels"_a = fmt::join(html, ""),
      "palettes"_a = palette_html("result-colours", planes.result_scale.palette) +
                     palette_html("heat-colours", inferno()),
      "thinning"_a =
          stride == 1
              ? ""
              : fmt::format("To keep the page light, it shows one pixel in every {0} × {0}.",
                            stride));
}

}  // namespace normprod
