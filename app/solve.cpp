#include "command.h"

#include <fmt/core.h>

namespace normprod::app {
namespace {

std::unique_ptr<Job> open_model(const Settings& settings) {
  return solve_grid_command().open(settings);
}

}  // namespace

Command solve_command() {
  Command command = solve_grid_command();
  command.name = "solve";
  command.operands = {"MODEL"};
  command.summary = "Your own model: a cost volume, or a factor graph in UAI format";
  command.open = open_model;
  return command;
}

}  // namespace normprod::app
