#pragma once

#include <span>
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

/// What a command line asks for.
struct Invocation {
  const Command* command = nullptr;  ///< the subcommand it names, if any
  Arguments arguments;
  std::string answer;   ///< the help or the version, if that is all it asks for
  std::string mistake;  ///< what is wrong with it, if anything
};

/// For the selvage command, whose subcommands these are.
[[nodiscard]] Invocation parse(std::span<const Command> commands, int argc, const char* const* argv);

/// For a program that has no subcommands.
[[nodiscard]] Invocation parse(const Command& program, int argc, const char* const* argv);

}  // namespace selvage::command
