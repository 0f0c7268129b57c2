#include "batch/record.h"

#include <fmt/format.h>
#include <normprod/io/text_file.h>
#include "cli/command_line.h"

#include <algorithm>
#include <array>
#include <fstream>

namespace normprod::app {
namespace {

namespace fs = std::filesystem;

std::string state_of(const std::vector<Path>& files) {
  std::string text;
  for (const Path& file : files) {
    std::error_code ignored;
    text += fmt::format("{} {}\n", fs::file_size(file, ignored),
                        fs::last_write_time(file, ignored).time_since_epoch().count());
  }
  return text;
}

std::string on_one_line(const std::vector<std::string>& sentences, std::string_view joint) {
  std::string text = fmt::format("{}", fmt::join(sentences, joint));
  std::ranges::replace(text, '\n', ' ');
  return text;
}

/// RFC 4180. Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0 && !parse_number(text)) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\r\n") == text.npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string csv_line(std::vector<std::string> cells) {
  std::ranges::transform(cells, cells.begin(), csv_cell);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

}  // namespace

Figures figures_of(const Report& report) {
  const Summary& summary = report.summary;
  Figures figures;
  for (const ErrorFigure& error : report.errors)
    figures.emplace_back(error.key, fmt::format("{:.6g}", error.value));
  figures.insert(figures.end(), {{"energy", fmt::format("{}", summary.energy)},
                                 {"lower_bound", fmt::format("{}", summary.lower_bound)},
                                 {"relative_gap", fmt::format("{:.6g}", summary.relative_gap())},
                                 {"iterations", fmt::format("{}", summary.iterations)},
                                 {"stop_reason", std::string(name(summary.stop_reason))},
                                 {"seconds", fmt::format("{:.3f}", report.seconds.total)},
                                 {"findings", on_one_line(report.findings, "; ")},
                                 {"message", on_one_line(report.warnings, " ")}});
  return figures;
}

FinishedRecord::FinishedRecord(const Path& folder, const BatchItem& item)
    : item_(item), path_(folder / ".finished" / (item.name + ".txt")) {
  Request request = item.request;
  request.settings.erase("threads");
  request.settings.erase("quiet");
  request_ = fmt::format("normprod {}\n{}\n{}", NORMPROD_VERSION, command_line_of(request),
                         state_of(item.inputs));
}

std::string FinishedRecord::fingerprint() const { return request_ + state_of(item_.outputs); }

std::optional<Figures> FinishedRecord::read() const {
  try {
    const TextFile record(path_);
    const std::string expected = fingerprint();
    if (!record.text().starts_with(expected)) return std::nullopt;
    const TextFile rest(path_, std::string(record.text().substr(expected.size())));
    Figures figures;
    for (const TextFile::Line& line : rest.lines("")) {
      const std::size_t end = std::min(line.text.find(' '), line.text.size());
      figures.emplace_back(line.text.substr(0, end), trimmed(line.text.substr(end)));
    }
    return figures;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

void FinishedRecord::write(const Figures& figures) const {
  std::string text = fingerprint();
  for (const auto& [column, cell] : figures) text += fmt::format("{} {}\n", column, cell);
  fs::create_directories(path_.parent_path());
  OutputFiles files;
  files.add(path_, text);
  files.commit();
}

std::string summary_csv(const Request& batch, std::span<const SummaryRow> rows) {
  // The figures of the fullest row, so that a failure at the start does not set the columns.
  std::vector<std::string> columns;
  for (const SummaryRow& row : rows) {
    if (row.figures.size() <= columns.size()) continue;
    columns.clear();
    for (const auto& figure : row.figures) columns.push_back(figure.first);
  }
  std::vector<std::string> cells{"name", "status"};
  for (const std::string& operand : batch.operand_names()) cells.push_back(lower_case(operand));
  cells.emplace_back("output");
  cells.insert(cells.end(), columns.begin(), columns.end());
  std::string text = csv_line(cells);

  for (const SummaryRow& row : rows) {
    const Request& request = row.item->request;
    cells = {row.item->name, row.status};
    cells.insert(cells.end(), request.operands.begin(), request.operands.end());
    cells.push_back(request.settings.text("output").value_or(""));
    for (const std::string& column : columns) {
      const auto found = std::ranges::find(row.figures, column, &Figures::value_type::first);
      cells.push_back(found == row.figures.end() ? "" : found->second);
    }
    text += csv_line(cells);
  }
  return valid_utf8(text);
}

void check_summary_path(const Path& path) {
  check_writable(path);
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return;
  constexpr std::size_t longest_header = 1000;
  std::array<char, longest_header> line{};
  std::ifstream(path).getline(line.data(), line.size());
  // Ours as it was written: a column more at the end would hold the user's notes.
  const std::string_view header = line.data();
  const bool ours = header.starts_with("name,status,") &&
                    (header.ends_with(",output") || header.ends_with(",message"));
  if (ours || fs::is_empty(path)) return;
  throw FileError(path,
                  "the batch's summary would replace this file, which normprod did not write; "
                  "move it, or choose another folder");
}

}  // namespace normprod::app
