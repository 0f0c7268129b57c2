#include <normprod/render/page.h>

#include "conclusion.h"
#include "figures.h"
#include "page/html.h"
#include "page/marginals.h"
#include "page/run_plots.h"
#include "page/viewer.h"
#include "table.h"

#include <fmt/format.h>

#include <filesystem>

namespace normprod {
namespace {

constexpr std::string_view page_template =
#include "page.html.inc"
    ;
constexpr std::string_view style =
#include "page.css.inc"
#include "viewer.css.inc"
// Last, to override the others.
#include "print.css.inc"
    ;
constexpr std::string_view script =
#include "dom.js.inc"
#include "input.js.inc"
#include "paint.js.inc"
#include "planes.js.inc"
#include "viewer.js.inc"
#include "zoom.js.inc"
    ;

std::string list_items(const std::vector<std::string>& texts) {
  std::string html;
  for (const std::string& text : texts) html += "<li>" + escaped(text) + "</li>";
  return html;
}

std::string title_of(const Report& run) {
  std::vector<std::string> names;
  names.reserve(run.inputs.size());
  for (const std::filesystem::path input : run.inputs) names.push_back(input.filename());
  return fmt::format("{}", fmt::join(names, " and "));
}

std::string figures_html(const std::vector<TableColumn>& table) {
  std::vector<std::string> headings;
  std::vector<std::string> rows(table.front().cells.size());
  for (const TableColumn& column : table) {
    headings.push_back(column.heading);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string cell = escaped(column.cells[row]);
      rows[row] += &column == &table.front() ? R"(<th scope="row">)" + cell + "</th>"
                   : column.best[row]        ? "<td><mark>" + cell + "</mark></td>"
                                             : "<td>" + cell + "</td>";
    }
  }
  return table_html(headings, rows);
}

std::string definition_html(std::string_view term, std::string_view text) {
  return fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", escaped(term), escaped(text));
}

std::string glossary_html(const std::vector<TableColumn>& table) {
  std::string html;
  for (const TableColumn& column : table) {
    if (!column.meaning.empty()) html += definition_html(column.heading, column.meaning);
  }
  return html;
}

std::string plots_html(std::span<const Report> runs) {
  std::string html;
  for (const Plot& plot : plots_over_time(runs)) html += plot_html(plot);
  for (const Plot& plot : plots_over_epsilon(runs)) html += plot_html(plot);
  return html;
}

std::string text_of(const Value& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, std::vector<std::string>>) {
          return fmt::format("{}", fmt::join(held, ", "));
        } else if constexpr (std::is_same_v<T, double>) {
          return fmt::format("{:.8g}", held);
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

std::string command_html(const std::string& label, const Report& run) {
  std::string settings;
  for (const auto& [key, value] : run.settings) settings += definition_html(key, text_of(value));
  return fmt::format(
      "<li><b>{}</b><code>{}</code><details><summary>Every "
      "setting</summary><dl>{}</dl></details></li>\n",
      escaped(label), escaped(run.command_line), settings);
}

std::string commands_html(std::span<const Report> runs,
                          const std::optional<DefaultResult>& beside) {
  std::string html;
  for (const Report& run : runs) html += command_html(setting_label(run, runs), run);
  return beside ? html + command_html(default_label, beside->report) : html;
}

}  // namespace

std::string html_page(std::span<const Report> runs, std::span<const Pictures> pictures,
                      const std::optional<DefaultResult>& beside) {
  using namespace fmt::literals;
  const Report& first = runs.front();
  const Conclusion conclusion = conclude(runs, beside);
  const std::vector<TableColumn> table = comparison_table(runs, beside);
  const std::string results =
      pictures.empty() ? marginals_html(runs)
                       : viewer_html(results_to_show(runs, pictures, beside), conclusion);
  return fmt::format(
      fmt::runtime(page_template), "version"_a = NORMPROD_VERSION,
      "command"_a = (runs.size() > 1 ? "compare " : "") + escaped(first.command),
      "title"_a = escaped(title_of(first)), "verdict"_a = escaped(conclusion.verdict),
      "about_model"_a = escaped(conclusion.about_model), "model"_a = escaped(first.model),
      "findings"_a = list_items(common_findings(runs)),
      "warnings"_a = list_items(warnings_of(runs)), "results"_a = results,
      "table"_a = figures_html(table), "glossary"_a = glossary_html(table),
      "plots"_a = plots_html(runs), "commands"_a = commands_html(runs, beside), "style"_a = style,
      "script"_a = script);
}

}  // namespace normprod
