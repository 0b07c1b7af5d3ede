// The subcommands. Each is described and run by a file of its own, and listed in main.cpp.
#pragma once

#include "parser.hpp"

namespace selvage::command {

[[nodiscard]] Command rotate_command();
[[nodiscard]] Command slice_command();
[[nodiscard]] Command info_command();
[[nodiscard]] Command plan_command();

/// What `selvage plan` prints.
[[nodiscard]] std::string plan_report(const Arguments& arguments);

}  // namespace selvage::command
