#pragma once

#include "commands/command.h"

#include <set>
#include <string>
#include <vector>

namespace normprod::app {

struct BatchItem {
  /// Unique in the batch: the first input's path from the folder that all share, without its
  /// extension. It stands for {name} in the options.
  std::string name;
  /// That of a single run on this item.
  Request request;
  std::vector<Path> inputs;
  std::vector<Path> outputs;
};

struct Batch {
  /// Holds the results, the summary, and the record of what is finished.
  Path folder;
  /// This shard's, in order.
  std::vector<BatchItem> items;
  Path summary;
  /// The folders' files that are not named as images.
  std::set<Path> skipped;
};

/// Lists the items of the folders or of --list. Throws if the options do not suit a batch, or if
/// any output is also an input or another output.
Batch plan_batch(const Request& request);

}  // namespace normprod::app
