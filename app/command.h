#pragma once

#include "job.h"
#include "option.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace normprod::app {

struct Command {
  struct Example {
    std::string purpose;
    /// The words after "normprod".
    std::string words;
  };

  std::string name;
  /// What the help calls the input files: "LEFT", "RIGHT".
  std::vector<std::string> operands;
  /// One line, for the list of commands.
  std::string summary;
  /// A paragraph for the command's help; it names the formats that -o takes.
  std::string description;
  /// Beyond those of every command.
  Options options;
  std::vector<Example> examples;
  /// `settings.operands` has the right length. There may be no --output.
  std::unique_ptr<Job> (*open)(const Settings& settings) = nullptr;
  /// Set if it takes batches: the extension, with its dot, of the result for this first input.
  std::string (*batch_extension)(const Path& input) = nullptr;

  Options all_options() const { return options + common_options(); }
};

/// Each is defined in the file of its name.
Command stereo_command();
Command denoise_command();
Command solve_command();

/// The two kinds of model that `solve` takes; only `options`, `examples` and `open` count.
Command solve_grid_command();
Command solve_uai_command();

std::span<const Command> commands();

}  // namespace normprod::app
