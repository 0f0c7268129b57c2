#pragma once

#include "batch/items.h"

#include <optional>
#include <span>
#include <utility>

// What a batch keeps of its items: a record for each finished one, and the CSV summary.

namespace normprod::app {

/// Column names and their cells, each on one line.
using Figures = std::vector<std::pair<std::string, std::string>>;

Figures figures_of(const Report& report);

/// One hidden file for each finished item, so that shards share nothing that they write.
class FinishedRecord {
 public:
  FinishedRecord(const Path& folder, const BatchItem& item);

  /// Nothing unless the item was finished with these settings, and none of its files has changed.
  std::optional<Figures> read() const;
  void write(const Figures& figures) const;

 private:
  std::string fingerprint() const;

  const BatchItem& item_;
  Path path_;
  /// The version, the settings and the inputs' state before the work.
  std::string request_;
};

struct SummaryRow {
  const BatchItem* item = nullptr;
  std::string status;
  Figures figures;
  /// It failed because of the settings.
  bool wrong_usage = false;
};

std::string summary_csv(const Request& batch, std::span<const SummaryRow> rows);

/// Throws FileError unless the summary can go there without replacing a file of the user's.
void check_summary_path(const Path& path);

}  // namespace normprod::app
