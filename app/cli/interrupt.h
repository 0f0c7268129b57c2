#pragma once

namespace normprod::app {

/// From now on the first Ctrl-C asks the work to stop, and the second ends the program. A program
/// that was started with Ctrl-C ignored, as a shell's background jobs are, goes on ignoring it.
void catch_interrupt();
bool interrupted();

/// Ends the program by SIGINT. Only that, and no exit status, makes a shell's loop stop too.
void end_by_interrupt();

}  // namespace normprod::app
