#pragma once

#include "commands/command.h"

namespace normprod::app {

/// --list and --shard, for the commands that set `Command::batch_extension`.
Options batch_options();

/// True if the settings name folders or a list, or ask for a shard.
bool is_batch(const Request& request);

/// Does each item that is not finished yet, and writes the summary. A bad item is reported, and the
/// rest go on. True if every item now has its result.
bool run_batch(const Request& request);

}  // namespace normprod::app
