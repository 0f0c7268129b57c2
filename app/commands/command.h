#pragma once

#include <normprod/io/output_files.h>
#include <normprod/jobs/job.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace normprod {
struct StereoSequence;
}

namespace normprod::app {

using namespace jobs;

struct Request;

/// A job whose input files have been read.
struct OpenJob {
  std::unique_ptr<Job> job;
  /// Once the job has run: adds the files that the settings name, apart from reports.
  std::function<void(OutputFiles&)> write;
};

/// A job's files and its help.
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
  /// Refuses an output format that cannot hold the result. The operands are as many as it takes.
  OpenJob (*open)(const Request& request) = nullptr;
  /// Set if it takes batches: the extension, with its dot, of the result for this first input.
  std::string (*batch_extension)(const Path& input) = nullptr;
};

/// A command, with all that the user gave it.
struct Request {
  const Command* command;
  std::vector<Path> operands;
  Settings settings;
  /// With --sequence: what the items of a batch share.
  std::shared_ptr<StereoSequence> sequence;

  const Options& options() const { return settings.vocabulary().options; }
  std::optional<Path> path(const std::string& option) const { return settings.text(option); }

  /// The command's, or with --layout the one file that holds them all.
  std::vector<std::string> operand_names() const;
  /// To end a complaint about the number of operands, if --layout has to do with it.
  std::string_view layout_hint() const;
};

/// Each is defined in the file of its name.
Command stereo_command();
Command denoise_command();
Command solve_command();

/// True for `solve` on a UAI model, and not on a cost volume.
bool is_graph(const Request& request);

std::span<const Command> commands();
/// In the same order.
std::span<const Vocabulary> vocabularies();
Options options_of_every_command();

}  // namespace normprod::app
