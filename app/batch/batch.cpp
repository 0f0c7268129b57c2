#include "batch/batch.h"

#include "batch/record.h"
#include "cli/progress_bar.h"
#include "commands/run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace normprod::app {
namespace {

namespace fs = std::filesystem;

void make_folder_for(const Path& file) {
  std::error_code error;
  if (file.has_parent_path()) fs::create_directories(file.parent_path(), error);
  if (error) throw FileError(file.parent_path(), "cannot make this folder: " + error.message());
}

void warn_of_skipped(const std::set<Path>& files) {
  constexpr std::size_t most_named = 10;
  if (files.empty()) return;
  std::vector<std::string> names(files.begin(), files.end());
  if (names.size() > most_named) {
    names.resize(most_named);
    names.push_back(fmt::format("and {} more", files.size() - most_named));
  }
  print_warnings({fmt::format("Skipped, as not of an image format that can be read: {}.",
                              fmt::join(names, ", "))});
}

/// Even settings that are refused may suit the next item, so nothing here ends the batch.
void run_item(const Path& folder, const Progress& progress, ProgressBar& bar, SummaryRow& row) {
  const BatchItem& item = *row.item;
  try {
    const FinishedRecord record(folder, item);
    std::ranges::for_each(item.outputs, make_folder_for);
    Report report = run_job(item.request, progress);
    row.figures = figures_of(report);
    const bool finished = report.summary.stop_reason != StopReason::interrupted;
    if (finished) record.write(row.figures);
    row.status = finished ? "done" : "interrupted";
    for (std::string& warning : report.warnings) warning.insert(0, item.name + ": ");
    if (!report.warnings.empty()) bar.clear();
    print_warnings(report.warnings);
  } catch (const std::exception& error) {
    row = {&item, interrupted() ? "interrupted" : "failed", {{"message", cause_of(error)}}};
    row.wrong_usage = dynamic_cast<const UsageError*>(&error) != nullptr;
    bar.clear();
    fmt::print(stderr, "normprod: {} {}: {}\n", item.name, row.status, cause_of(error));
  }
}

}  // namespace

Options batch_options() {
  return {
      {"list", takes::Input{}, "FILE",
       "Many inputs, one item a line; folders in place of the input files do the same. Then -o "
       "is a folder, and {name} in any path stands for the item. A rerun skips finished items."},
      {"shard", takes::Text{}, "K/N",
       "Of a batch, do only item K and every Nth after it. K starts at 1."}};
}

bool is_batch(const Request& request) {
  const Settings& settings = request.settings;
  const auto is_folder = [](const Path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
  };
  return request.command->batch_extension != nullptr &&
         (settings.has("list") || settings.has("shard") ||
          std::ranges::any_of(request.operands, is_folder));
}

bool run_batch(const Request& request) {
  const Stopwatch total;
  const Command& command = *request.command;
  const Batch batch = plan_batch(request);
  make_folder_for(batch.summary);
  check_summary_path(batch.summary);
  warn_of_skipped(batch.skipped);

  std::vector<SummaryRow> rows;
  std::vector<std::size_t> waiting;
  for (const BatchItem& item : batch.items) {
    const std::optional<Figures> figures = FinishedRecord(batch.folder, item).read();
    if (!figures) waiting.push_back(rows.size());
    rows.push_back({&item, figures ? "done" : "waiting", figures.value_or(Figures{})});
  }

  ProgressBar bar(command.name, !request.settings.flag("quiet"));
  const auto count = static_cast<double>(waiting.size());
  for (std::size_t k = 0; k < waiting.size() && !bar.progress().stopped(); ++k) {
    bar.set_title(fmt::format("{} {}/{}", command.name, k + 1, waiting.size()));
    run_item(batch.folder, bar.progress().part(k / count, (k + 1) / count), bar, rows[waiting[k]]);
  }
  bar.clear();

  OutputFiles files;
  files.add(batch.summary, summary_csv(request, rows));
  files.commit();

  const std::size_t done = std::ranges::count(rows, "done", &SummaryRow::status);
  const std::size_t failed = std::ranges::count(rows, "failed", &SummaryRow::status);
  const std::size_t skipped = rows.size() - waiting.size();
  if (!request.settings.flag("quiet")) {
    fmt::print("{} done, {} finished before, {} failed, in {:.1f} s\nSummary: {}\n", done - skipped,
               skipped, failed, total.seconds(), batch.summary.string());
  }
  if (const std::size_t left = rows.size() - done - failed; left > 0) {
    fmt::print(stderr, "normprod: interrupted with {} to do; the same command goes on from here\n",
               left);
  }
  if (!rows.empty() && std::ranges::all_of(rows, &SummaryRow::wrong_usage)) {
    throw UsageError("these settings suit no item");
  }
  return done == rows.size();
}

}  // namespace normprod::app
