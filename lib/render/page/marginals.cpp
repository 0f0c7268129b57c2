#include "page/marginals.h"

#include "figures.h"
#include "page/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace normprod {
namespace {

constexpr std::size_t most_variables = 24;

/// The furthest that any of its probabilities moves from the first run's.
double movement(std::span<const Report> runs, std::size_t variable) {
  const std::vector<double>& first = runs.front().marginals[variable];
  double furthest = 0;
  for (const Report& run : runs) {
    for (std::size_t state = 0; state < first.size(); ++state) {
      furthest = std::max(furthest, std::abs(run.marginals[variable][state] - first[state]));
    }
  }
  return furthest;
}

/// Those that move most, in the model's order.
std::vector<std::size_t> variables_to_show(std::span<const Report> runs) {
  std::vector<std::size_t> variables(runs.front().marginals.size());
  std::iota(variables.begin(), variables.end(), 0);
  std::ranges::stable_sort(variables, std::greater(),
                           [&](std::size_t variable) { return movement(runs, variable); });
  variables.resize(std::min(variables.size(), most_variables));
  std::ranges::sort(variables);
  return variables;
}

std::string cell_html(const std::vector<double>& marginal) {
  std::string bars;
  for (std::size_t state = 0; state < marginal.size(); ++state) {
    bars += fmt::format("M{}.1 1v-{:.3f}h.8V1z", state, marginal[state]);
  }
  const auto likeliest = std::ranges::max_element(marginal);
  return fmt::format(R"(<td><svg viewBox="0 0 {} 1" preserveAspectRatio="none" aria-hidden="true">)"
                     R"(<path d="{}"/></svg> {}: {:.3f}</td>)",
                     marginal.size(), bars, likeliest - marginal.begin(), *likeliest);
}

}  // namespace

std::string marginals_html(std::span<const Report> runs) {
  const std::size_t count = runs.front().marginals.size();
  if (count == 0) return "";
  std::vector<std::string> headings{"variable"};
  for (const Report& run : runs) headings.push_back(setting_label(run, runs));
  std::vector<std::string> rows;
  for (const std::size_t variable : variables_to_show(runs)) {
    std::string& row = rows.emplace_back(fmt::format(R"(<th scope="row">{}</th>)", variable));
    for (const Report& run : runs) row += cell_html(run.marginals[variable]);
  }
  const std::string which =
      count == rows.size()
          ? ""
          : fmt::format(" Of {} variables, these are the {}.", count,
                        runs.size() > 1 ? fmt::format("{} that change most", rows.size())
                                        : fmt::format("first {}", rows.size()));
  return fmt::format(
      R"(<section id="marginals"><h2>Marginals</h2><p class="hint">A bar for the probability of )"
      "each state, then the likeliest state and its probability.{}</p>{}</section>",
      which, table_html(headings, rows));
}

}  // namespace normprod
