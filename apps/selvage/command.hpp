// The subcommands. Each is described and run by a file of its own, and listed in main.cpp.
#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"

namespace selvage::command {

struct Option {
  enum class Use { optional, required, repeats };

  std::string name;   ///< "--axis", "-o,--output", or "FILE" for a positional one; the last name finds it
  std::string value;  ///< what the help calls its value; empty for a flag and for a positional one
  std::string help;
  Use use = Use::optional;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string notes;  ///< the end of its help

  /// Runs on every rank. It throws UsageError, or an Error on every rank; anything else aborts the job.
  void (*run)(const Arguments&) = nullptr;
};

[[nodiscard]] Command rotate_command();
[[nodiscard]] Command slice_command();
[[nodiscard]] Command info_command();

}  // namespace selvage::command
