#include "command.h"

#include <fmt/core.h>

namespace normprod::app {
namespace {

std::unique_ptr<Job> open_model(const Settings& settings) {
  const bool is_grid = extension_of(settings.operands.front()) == ".npy";
  for (const Option& option : (is_grid ? solve_uai_command() : solve_grid_command()).options) {
    if (!settings.from_user(option.name)) continue;
    throw UsageError(fmt::format(
        "--{} is for {}", option.name,
        is_grid ? "UAI models, not for a cost volume" : "cost volumes, whose names end in .npy"));
  }
  return (is_grid ? solve_grid_command() : solve_uai_command()).open(settings);
}

}  // namespace

Command solve_command() {
  Command command = solve_grid_command();
  const Command uai = solve_uai_command();
  command.name = "solve";
  command.operands = {"MODEL"};
  command.summary = "Your own model: a cost volume, or a factor graph in UAI format";
  command.description += " " + uai.description;
  command.options = command.options + uai.options;
  command.examples.insert(command.examples.end(), uai.examples.begin(), uai.examples.end());
  command.open = open_model;
  return command;
}

}  // namespace normprod::app
