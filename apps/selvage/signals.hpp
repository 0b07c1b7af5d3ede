#pragma once

#include <string>

namespace selvage::command {

/// Makes the signals that ask a program to stop remove its unfinished file first. A limit on file sizes
/// becomes an error rather than a signal.
void handle_signals();

/// Names that file.
void remove_on_signal(const std::string& path);

}  // namespace selvage::command
