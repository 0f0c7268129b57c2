#pragma once

#include "command_line.h"

#include <normprod/io/text_file.h>

namespace normprod::app {

/// Adds the settings of an INI file: those before any section, and those in the section of the
/// invocation's command. The other sections are only checked. Returns whether any applied.
/// Throws UsageError with the file and the line.
bool apply_config(const TextFile& file, Source source, Invocation& invocation);

/// The files in config/, which are built into the program.
void apply_preset(const std::string& name, Invocation& invocation);

}  // namespace normprod::app
