#include "page/plot.h"

#include "figures.h"
#include "page/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace normprod {
namespace {

constexpr double width = 400;
constexpr double height = 270;
constexpr double top = 10;
constexpr double bottom = height - 42;
constexpr double right = width - 14;
constexpr int series_colours = 7;

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  std::vector<Tick> ticks;

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  void pad(double share) {
    const double span =
        high - low > 1e-9 * std::abs(low) ? high - low : std::max(std::abs(low), 1.0) / 10;
    low -= share * span;
    high += share * span;
  }
  double place(double value, double from, double to) const {
    return from + (value - low) / (high - low) * (to - from);
  }
};

void add_round_ticks(Axis& axis) {
  for (const double tick : round_ticks(axis.low, axis.high, 5)) {
    axis.ticks.push_back({tick, format_tick(tick)});
  }
}

/// The axis holds exponents.
void add_decade_ticks(Axis& axis, int most) {
  const int first = static_cast<int>(std::floor(axis.low));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(axis.high)));
  axis.low = first;
  axis.high = last;
  for (int exponent = last; exponent >= first; exponent -= (last - first + most - 1) / most) {
    axis.ticks.push_back({1.0 * exponent, format_tick(std::pow(10, exponent))});
    if (last - first > 2 || exponent == last) continue;
    for (const double lead : {2, 5}) {
      axis.ticks.push_back(
          {exponent + std::log10(lead), format_tick(lead * std::pow(10, exponent))});
    }
  }
}

/// Past the page's own colours, steps of the golden angle keep every hue apart.
std::string line_attributes(int colour, Plot::Stroke stroke) {
  constexpr std::array strokes{"solid", "dashed", "dotted"};
  constexpr double golden_angle = 137.5;
  const std::string paint = colour < 0 ? "var(--text)"
                            : colour < series_colours
                                ? fmt::format("var(--series-{})", colour)
                                : fmt::format("hsl({} 70% 50%)", colour * golden_angle);
  return fmt::format(R"(class="line {}" style="color: {}")",
                     strokes.at(static_cast<std::size_t>(stroke)), paint);
}

struct Frame {
  Axis x;
  Axis y;
  double left = 0;

  Plot::Point place(Plot::Point point) const {
    return {x.place(point.x, left, right), y.place(point.y, bottom, top)};
  }
};

Frame frame_for(const Plot& plot) {
  Frame frame;
  for (const Plot::Line& line : plot.lines) {
    for (const Plot::Point point : line.points) {
      frame.x.include(point.x);
      frame.y.include(point.y);
    }
  }
  if (plot.steps.empty()) {
    add_decade_ticks(frame.x, 5);
  } else {
    frame.x = {-0.3, plot.steps.size() - 0.7};
    for (std::size_t k = 0; k < plot.steps.size(); k += (plot.steps.size() + 7) / 8) {
      frame.x.ticks.push_back({1.0 * k, plot.steps[k]});
    }
  }
  if (plot.logarithmic) {
    add_decade_ticks(frame.y, 7);
  } else {
    frame.y.pad(0.06);
    add_round_ticks(frame.y);
  }
  constexpr double digit_width = 6.4;
  for (const Tick& tick : frame.y.ticks) {
    frame.left = std::max(frame.left, 30 + digit_width * tick.label.size());
  }
  return frame;
}

std::string axes_svg(const Plot& plot, const Frame& frame) {
  std::string svg;
  for (const Tick& tick : frame.y.ticks) {
    const double y = frame.y.place(tick.value, bottom, top);
    svg += fmt::format(R"(<path class="grid" d="M{:.1f} {:.1f}H{}"/>)", frame.left, y, right);
    svg += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="end">{}</text>)", frame.left - 6,
                       y + 4, tick.label);
  }
  for (const Tick& tick : frame.x.ticks) {
    const double x = frame.x.place(tick.value, frame.left, right);
    svg += fmt::format(R"(<path class="axis" d="M{:.1f} {}v4"/>)", x, bottom);
    svg += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", x, bottom + 17, escaped(tick.label));
  }
  svg += fmt::format(R"(<path class="axis" d="M{:.1f} {}H{}"/>)", frame.left, bottom, right);
  svg += fmt::format(R"(<text class="label" x="{:.1f}" y="{}">{}</text>)", (frame.left + right) / 2,
                     height - 6, escaped(plot.x_label));
  return svg +
         fmt::format(
             R"svg(<text class="label" transform="translate(12 {}) rotate(-90)">{}</text>)svg",
             (top + bottom) / 2, escaped(plot.y_label));
}

std::string line_svg(const Plot::Line& line, const Frame& frame, bool mark_all) {
  std::string path;
  std::string marks;
  for (const Plot::Point& point : line.points) {
    const Plot::Point at = frame.place(point);
    path += fmt::format("{:.1f},{:.1f} ", at.x, at.y);
    if (mark_all || &point == &line.points.back()) {
      marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.8"/>)", at.x, at.y);
    }
  }
  return fmt::format(R"(<g {}><polyline points="{}"/>{}</g>)",
                     line_attributes(line.colour, line.stroke), path, marks);
}

}  // namespace

std::string plot_html(Plot plot) {
  for (Plot::Line& line : plot.lines) {
    for (Plot::Point& point : line.points) {
      if (plot.steps.empty()) point.x = std::log10(point.x);
      if (plot.logarithmic) point.y = std::log10(point.y);
    }
    std::erase_if(line.points, [](Plot::Point at) { return !std::isfinite(at.x + at.y); });
  }
  std::erase_if(plot.lines, [](const Plot::Line& line) { return line.points.empty(); });
  if (plot.lines.empty()) return "";
  std::erase_if(plot.legend, [&](const Plot::Key& key) {
    return key.colour >= 0 && std::ranges::count(plot.lines, key.colour, &Plot::Line::colour) == 0;
  });

  const Frame frame = frame_for(plot);
  std::string svg = axes_svg(plot, frame);
  for (const Plot::Line& line : plot.lines) svg += line_svg(line, frame, !plot.steps.empty());
  std::string legend;
  for (const Plot::Key& key : plot.legend) {
    legend +=
        fmt::format(R"(<li><svg viewBox="0 0 22 8" {}><polyline points="1,4 21,4"/></svg>{}</li>)",
                    line_attributes(key.colour, key.stroke), escaped(key.label));
  }
  return fmt::format(
      R"(<figure class="plot"><figcaption>{0}</figcaption>)"
      R"(<svg viewBox="0 0 {1} {2}" role="img" aria-label="{0}">{3}</svg><ul>{4}</ul></figure>)"
      "\n",
      escaped(plot.title), width, height, svg, legend);
}

}  // namespace normprod
