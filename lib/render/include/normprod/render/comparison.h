#pragma once

#include <normprod/render/picture.h>
#include <normprod/render/report.h>

#include <optional>
#include <span>
#include <string>

namespace normprod {

/// What the command gives by itself. A comparison has it where ε hardly changes the default model,
/// so that its runs are of the textbook model.
struct DefaultResult {
  Report report;
  /// If the runs have any.
  std::optional<Pictures> pictures;
};

std::string json_comparison(std::span<const Report> runs, Report::Seconds seconds,
                            const std::optional<DefaultResult>& beside = {});

/// For a terminal: the table, and what follows from it.
std::string text_table(std::span<const Report> runs,
                       const std::optional<DefaultResult>& beside = {});

}  // namespace normprod
