#include "page/viewer.h"

#include "page/html.h"
#include "page/plane.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <cmath>
#include <limits>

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

ColourScale shared_scale(std::span<const Shown> results, Picture Pictures::*which) {
  std::vector<cv::Mat> images;
  for (const Shown& each : results) images.push_back((each.pictures->*which).values);
  return fit_scale((results.front().pictures->*which).look, images);
}

Planes collect_planes(std::span<const Shown> results) {
  const Pictures& first = *results.front().pictures;
  Planes planes{.result_scale = shared_scale(results, &Pictures::result)};
  ColourScale doubt_scale = shared_scale(results, &Pictures::uncertainty);
  doubt_scale.range.low = 0;
  for (std::size_t run = 0; run < results.size(); ++run) {
    const Pictures& own = *results[run].pictures;
    planes.of_runs.push_back(
        {{fmt::format("result-{}", run), own.result, planes.result_scale, "result-colours"}});
    if (first.uncertainty.values.empty()) continue;
    planes.of_runs.back().push_back({fmt::format("uncertainty-{}", run), own.uncertainty,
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
  std::vector<std::string> notes;
  std::vector<Plane> planes;
  /// Why it is the best, if it is.
  std::string mark;
};

std::string panel_html(const Panel& panel, int stride) {
  std::vector<std::string> planes(panel.planes.size());
  tbb::parallel_for(std::size_t{0}, planes.size(),
                    [&](std::size_t k) { planes[k] = plane_html(panel.planes[k], stride); });
  std::string notes;
  for (const std::string& note : panel.notes) notes += fmt::format("<i>{}</i>", escaped(note));
  return fmt::format(
      R"(<figure class="panel" {}><figcaption><b>{}</b> {}<span>{}</span></figcaption>)"
      R"(<div class="view">{}</div></figure>)"
      "\n",
      panel.attributes, escaped(panel.title),
      panel.mark.empty() ? "" : fmt::format("<mark>★ {}</mark> ", escaped(panel.mark)), notes,
      fmt::join(planes, ""));
}

/// Counted here, on every pixel and exact values, so that they agree with the table.
std::string run_attributes(std::span<const Shown> results, std::size_t run) {
  const Pictures& first = *results.front().pictures;
  const cv::Mat& values = results[run].pictures->result.values;
  const auto summary = [&](const cv::Mat& reference, std::string_view verb) {
    if (reference.empty()) return std::string();
    const bool has_holes = percent_apart(values, reference, std::numeric_limits<float>::max()) > 0;
    return escaped(fmt::format(
        "{} {}{}{}", format_percent(percent_apart(values, reference, first.tolerance)), verb,
        by_over(first.tolerance, first.result), has_holes ? " or have no value" : ""));
  };
  return fmt::format(R"(data-run="{}" data-difference="{}" data-error="{}")", run,
                     summary(first.result.values, "differ"), summary(first.truth, "are off"));
}

/// One way to look at each result.
struct Layer {
  std::string name;
  std::string title;
  std::string meaning;
};

std::vector<Layer> layers_of(std::span<const Shown> results) {
  const Pictures& first = *results.front().pictures;
  std::vector<Layer> layers{{"result", first.result.title, first.result.meaning}};
  if (!first.uncertainty.values.empty()) {
    const char* at_zero = results.size() > 1 ? " At ε = 0 there is none, so all is black." : "";
    layers.push_back({"uncertainty", "Uncertainty", first.uncertainty.meaning + at_zero});
  }
  if (results.size() > 1) {
    layers.push_back({"difference", "Difference",
                      fmt::format("How far each pixel lies from its value at {}. Pale pixels "
                                  "agree, and darker colours lie further.",
                                  results.front().label)});
  }
  if (!first.truth.empty()) {
    layers.push_back({"error", "Error",
                      fmt::format("Coloured pixels miss the truth{}, and darker ones by more. Pale "
                                  "pixels are right.",
                                  by_over(first.tolerance, first.result))});
  }
  return layers;
}

/// A comparison has a panel for each run, and the reader picks their layer. A single run has a
/// panel for each layer.
std::vector<Panel> arrange_panels(std::span<const Shown> results, const Conclusion& conclusion,
                                  const Planes& planes) {
  std::vector<Panel> panels(results.size());
  tbb::parallel_for(std::size_t{0}, results.size(), [&](std::size_t run) {
    panels[run] = {run_attributes(results, run), results[run].label, results[run].figures,
                   planes.of_runs[run], conclusion.best == run ? conclusion.mark : ""};
  });
  if (results.size() == 1) {
    const Panel whole = panels.front();
    panels.clear();
    for (const Layer& layer : layers_of(results)) {
      Panel& panel = panels.emplace_back(layer.name == "result" ? whole : Panel{whole.attributes});
      panel.attributes += fmt::format(R"( data-layer="{}")", layer.name);
      panel.title = layer.title;
    }
  }
  for (const Plane& plane : planes.references) {
    panels.push_back(
        {fmt::format(R"(data-plane="{}")", plane.id), plane.picture.title, {}, {plane}});
  }
  return panels;
}

}  // namespace

std::string viewer_html(std::span<const Shown> results, const Conclusion& conclusion) {
  const Pictures& first = *results.front().pictures;
  const Planes planes = collect_planes(results);
  const std::vector<Panel> panels = arrange_panels(results, conclusion, planes);
  const cv::Size size = first.result.values.size();
  const int stride = stride_for(size, panels.size());
  std::vector<std::string> html(panels.size());
  tbb::parallel_for(std::size_t{0}, html.size(),
                    [&](std::size_t k) { html[k] = panel_html(panels[k], stride); });
  std::string buttons;
  std::string meanings;
  for (const Layer& layer : layers_of(results)) {
    buttons += fmt::format(R"(<button type="button" data-layer="{}">{}</button>)", layer.name,
                           escaped(layer.title));
    meanings += fmt::format(R"(<span data-layer="{}"><b>{}.</b> {} </span>)", layer.name,
                            escaped(layer.title), escaped(layer.meaning));
  }

  using namespace fmt::literals;
  return fmt::format(
      fmt::runtime(viewer_template), "stride"_a = stride, "tolerance"_a = first.tolerance,
      "aspect"_a = size.aspectRatio(), "last_panel"_a = panels.size() - 1,
      "layers"_a = results.size() > 1 ? buttons : "", "meanings"_a = meanings,
      "panels"_a = fmt::join(html, ""),
      "palettes"_a = palette_html("result-colours", planes.result_scale.palette) +
                     palette_html("heat-colours", inferno()),
      "thinning"_a =
          stride == 1
              ? ""
              : fmt::format("To keep the page light, it shows one pixel in every {0} × {0}.",
                            stride));
}

}  // namespace normprod
