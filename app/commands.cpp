#include "command.h"

namespace normprod::app {

std::span<const Command> commands() {
  static const std::vector<Command> table{
      stereo_command(),
      denoise_command(),
      solve_command(),
  };
  return table;
}

}  // namespace normprod::app
