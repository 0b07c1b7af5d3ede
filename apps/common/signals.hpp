#pragma once

#include <string>

namespace selvage::command {

/// Makes the signals that ask a program to stop remove its unfinished files first. A limit on file sizes
/// becomes an error rather than a signal.
void handle_signals();

/// Names one of those files. The last few that were named are removed.
void remove_on_signal(const std::string& path);

/// From now on SIGTERM and SIGUSR1 are only noted, for the program to stop when it is ready.
void defer_stop_signals();

/// The last of those that this rank got, or 0.
[[nodiscard]] int stop_signal_received();

}  // namespace selvage::command
