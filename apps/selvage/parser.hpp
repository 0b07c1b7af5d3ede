#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace selvage::command {

/// What a command line asks for.
struct Invocation {
  const Command* command = nullptr;  ///< the subcommand it names, if any
  Arguments arguments;
  std::string answer;   ///< the help or the version, if that is all it asks for
  std::string mistake;  ///< what is wrong with it, if anything
};

[[nodiscard]] Invocation parse(std::span<const Command> commands, int argc, const char* const* argv);

}  // namespace selvage::command
