#pragma once

#include <normprod/io/text_file.h>
#include <normprod/jobs/settings.h>

#include <span>

namespace normprod::jobs {

/// Adds the settings of an INI file: those before any section, and those in the job's own. There
/// may be a section for each of `jobs`, and the others are only checked. Returns whether any
/// applied. Throws UsageError with the file and the line.
bool apply_config(const TextFile& file, std::span<const Vocabulary> jobs, Settings& settings,
                  Source source = Source::config);

/// Adds the preset that the settings name, if any: one of the files in config/, which are built in.
void apply_preset(Settings& settings);

}  // namespace normprod::jobs
