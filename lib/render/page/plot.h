#pragma once

#include <string>
#include <vector>

namespace normprod {

struct Plot {
  struct Point {
    double x = 0;
    double y = 0;
  };
  enum class Stroke { solid, dashed, dotted };
  struct Line {
    std::vector<Point> points;
    /// Which of the page's series colours; −1 for the text's.
    int colour = 0;
    Stroke stroke = Stroke::solid;
  };
  struct Key {
    std::string label;
    int colour = -1;
    Stroke stroke = Stroke::solid;
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  bool logarithmic = false;
  /// If given, x is an index into these names, and every point is marked. If not, x is logarithmic.
  std::vector<std::string> steps;
  std::vector<Line> lines;
  std::vector<Key> legend;
};

/// A figure with inline SVG, or nothing if no point can be drawn. Points that are not finite, or
/// not positive on a logarithmic axis, are left out.
std::string plot_html(Plot plot);

}  // namespace normprod
