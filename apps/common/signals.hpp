#pragma once

#include <string>

namespace selvage::command {

/// Makes the signals that ask a program to stop remove its unfinished file first. A limit on file sizes
/// becomes an error rather than a signal.
void handle_signals();

/// Names that file.
void remove_on_signal(const std::string& path);

/// From now on SIGTERM and SIGUSR1 are only noted, for the program to stop when it is ready.
void defer_stop_signals();

/// The last of those that this rank got, or 0.
[[nodiscard]] int stop_signal_received();

}  // namespace selvage::command
