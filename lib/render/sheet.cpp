#include <normprod/render/sheet.h>

#include "colour_scale.h"
#include "conclusion.h"
#include "figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace normprod {
namespace {

const cv::Scalar paper{255, 255, 255};
const cv::Scalar ink{40, 32, 28};
const cv::Scalar faint_ink{110, 98, 90};

/// Narrower pictures get a margin, to leave room for their text.
constexpr int least_width = 280;

/// Writes ASCII text in a size that suits a picture's width.
class Lettering {
 public:
  explicit Lettering(int picture_width) : scale_(std::max(0.45, picture_width / 1500.0)) {}

  /// The height of a line, and the measure of all spacing.
  int line() const { return cvRound(40 * scale_); }

  int width_of(const std::string& text) const {
    return cv::getTextSize(text, font, scale_, thickness(), nullptr).width;
  }

  void write(cv::Mat& image, const std::string& text, cv::Point start,
             const cv::Scalar& colour = ink) const {
    cv::putText(image, text, start, font, scale_, colour, thickness(), cv::LINE_AA);
  }

 private:
  static constexpr int font = cv::FONT_HERSHEY_DUPLEX;
  int thickness() const { return std::max(1, cvRound(1.3 * scale_)); }

  double scale_;
};

int legend_height(Look look, const Lettering& lettering) {
  return look == Look::photo ? 0 : lettering.line() * 7 / 2;
}

/// A title, a colour bar, and the values along it.
void draw_legend(cv::Mat area, const Picture& picture, const ColourScale& scale,
                 const Lettering& lettering) {
  if (area.empty()) return;
  const int line = lettering.line();
  const cv::Rect bar(line, line * 3 / 2, std::min(area.cols - 2 * line, 40 * line), line * 2 / 3);
  const std::string unit = picture.unit.empty() ? "" : " (" + picture.unit + ")";
  lettering.write(area, picture.title + unit, {bar.x, line * 11 / 10});
  cv::resize(cv::Mat(scale.palette).reshape(3, 1), area(bar), bar.size(), 0, 0, cv::INTER_NEAREST);

  const ValueRange range = scale.range;
  const bool whole = scale.look == Look::classes || picture.values.depth() <= CV_32S;
  const double overhang = scale.look == Look::classes ? 0.5 : 0;
  for (const double tick : round_ticks(range.low, range.high, bar.width / (3 * line))) {
    if (whole && std::abs(tick - std::round(tick)) > 1e-6) continue;
    const double share = (tick - range.low + overhang) / (range.high - range.low + 2 * overhang);
    const cv::Point foot(bar.x + cvRound(share * (bar.width - 1)), bar.br().y);
    const std::string text = format_tick(tick);
    cv::line(area, foot, foot + cv::Point(0, line / 5), faint_ink);
    lettering.write(area, text, foot + cv::Point(-lettering.width_of(text) / 2, line), faint_ink);
  }
}

std::string in_ascii(std::string text) {
  constexpr std::string_view epsilon = "ε";
  for (std::size_t at = 0; (at = text.find(epsilon, at)) != std::string::npos;) {
    text.replace(at, epsilon.size(), "epsilon");
  }
  return text;
}

/// The count that brings the sheet nearest to the shape of a screen, with few empty places.
int column_count(int panels, cv::Size panel) {
  const auto misfit = [&](int columns) {
    const int rows = (panels + columns - 1) / columns;
    return std::abs(std::log(panel.aspectRatio() * columns / rows / 1.6)) +
           0.5 * (rows * columns - panels);
  };
  int best = 1;
  for (int columns = 2; columns <= panels; ++columns) {
    if (misfit(columns) < misfit(best)) best = columns;
  }
  return best;
}

}  // namespace

cv::Mat with_legend(const Picture& picture) {
  const cv::Size size = picture.values.size();
  const Lettering lettering(size.width);
  const ColourScale scale = fit_scale(picture.look, {&picture.values, 1});
  cv::Mat image(size.height + legend_height(picture.look, lettering),
                std::max(size.width, least_width), CV_8UC3, paper);
  colourise(picture.values, scale).copyTo(image(cv::Rect({}, size)));
  draw_legend(image.rowRange(size.height, image.rows), picture, scale, lettering);
  return image;
}

cv::Mat contact_sheet(std::span<const Report> runs, std::span<const Pictures> pictures,
                      const std::optional<DefaultResult>& beside) {
  const Picture& first = pictures.front().result;
  const std::vector<Shown> shown = results_to_show(runs, pictures, beside);
  const Conclusion conclusion = conclude(runs, beside);
  std::vector<cv::Mat> results;
  results.reserve(shown.size());
  for (const Shown& each : shown) results.push_back(each.pictures->result.values);
  const ColourScale scale = fit_scale(first.look, results);

  const cv::Size size = first.values.size();
  const Lettering lettering(size.width * 3 / 2);
  const int line = lettering.line();
  const int count = static_cast<int>(shown.size());
  std::vector<std::string> titles;
  std::vector<std::string> captions;
  int width = std::max(size.width, least_width);
  for (std::size_t k = 0; k < shown.size(); ++k) {
    titles.push_back(in_ascii(shown[k].label + (beside && k < runs.size() ? ", textbook" : "") +
                              (conclusion.best == k ? fmt::format(" ({})", conclusion.mark) : "")));
    captions.push_back(fmt::to_string(fmt::join(shown[k].figures, ", ")));
    width = std::max({width, lettering.width_of(titles[k]), lettering.width_of(captions[k])});
  }
  const cv::Size panel(width + line, size.height + 3 * line);
  const int columns = column_count(count, panel);
  const int panels_height = (count + columns - 1) / columns * panel.height;
  cv::Mat sheet(panels_height + std::max(line, legend_height(first.look, lettering)),
                columns * panel.width + line, CV_8UC3, paper);
  for (int k = 0; k < count; ++k) {
    cv::Mat area = sheet(cv::Rect({k % columns * panel.width, k / columns * panel.height}, panel));
    lettering.write(area, titles[k], {line, line * 3 / 2});
    lettering.write(area, captions[k], {line, line * 5 / 2}, faint_ink);
    colourise(results[k], scale).copyTo(area(cv::Rect({line, 3 * line}, size)));
  }
  if (first.look != Look::photo) {
    draw_legend(sheet.rowRange(panels_height, sheet.rows), first, scale, lettering);
  }
  return sheet;
}

}  // namespace normprod
