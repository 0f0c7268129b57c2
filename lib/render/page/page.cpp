#include <normprod/render/page.h>

#include "figures.h"
#include "page/html.h"
#include "page/run_plots.h"
#include "page/viewer.h"

#include <fmt/format.h>

#include <filesystem>

namespace normprod {
namespace {

constexpr std::string_view page_template =
#include "page.html.inc"
    ;
constexpr std::string_view style =
#include "page.css.inc"
    ;
constexpr std::string_view script =
#include "planes.js.inc"
#include "viewer.js.inc"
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

std::string table_html(std::span<const Report> runs) {
  const std::vector<TableColumn> table = comparison_table(runs);
  std::string html = "<thead><tr>";
  for (const TableColumn& column : table) {
    html += fmt::format(R"(<th scope="col">{}</th>)", escaped(column.heading));
  }
  html += "</tr></thead><tbody>";
  for (std::size_t row = 0; row < runs.size(); ++row) {
    html += fmt::format(R"(<tr><th scope="row">{}</th>)", escaped(table.front().cells[row]));
    for (const TableColumn& column : std::span(table).subspan(1)) {
      const std::string cell = escaped(column.cells[row]);
      html += column.best[row] ? fmt::format(R"(<td><mark title="The best">{}</mark></td>)", cell)
                               : fmt::format("<td>{}</td>", cell);
    }
    html += "</tr>\n";
  }
  return html + "</tbody>";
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

std::string commands_html(std::span<const Report> runs) {
  std::string html;
  for (const Report& run : runs) {
    std::string settings;
    for (const auto& [key, value] : run.settings) {
      settings +=
          fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", escaped(key), escaped(text_of(value)));
    }
    html += fmt::format(
        "<li><b>{}</b><code>{}</code><details><summary>Every "
        "setting</summary><dl>{}</dl></details></li>\n",
        escaped(setting_label(run, runs)), escaped(run.command_line), settings);
  }
  return html;
}

}  // namespace

std::string html_page(std::span<const Report> runs, std::span<const Pictures> pictures) {
  using namespace fmt::literals;
  const Report& first = runs.front();
  return fmt::format(fmt::runtime(page_template), "version"_a = NORMPROD_VERSION,
                     "command"_a = (runs.size() > 1 ? "compare " : "") + escaped(first.command),
                     "title"_a = escaped(title_of(first)), "model"_a = escaped(first.model),
                     "findings"_a = list_items(first.findings),
                     "warnings"_a = list_items(warnings_of(runs)),
                     "viewer"_a = pictures.empty() ? "" : viewer_html(runs, pictures),
                     "table"_a = table_html(runs), "plots"_a = plots_html(runs),
                     "commands"_a = commands_html(runs), "style"_a = style, "script"_a = script);
}

}  // namespace normprod
