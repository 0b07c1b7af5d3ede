// The one file that includes CLI11, which is slow to compile.
#include "parser.hpp"

#include <selvage/config.h>

#include <CLI/CLI.hpp>

#include "spelling.hpp"
#include "wording.hpp"

namespace selvage::command {

namespace {

constexpr const char* overview_notes = R"(Examples:
  selvage info in.nc
  mpirun -np 4 selvage rotate in.nc /T --axis lon --left 2 --right 2 -o out.h5
  mpirun -np 4 selvage slice in.nc /T --range :,0:8,::2 -o out.h5

Every subcommand has its own --help, and runs with or without mpirun.
The exit code is 0, 1 for a failure, or 2 for wrong usage.)";

std::string key_of(const Option& option) { return items_of(option.name).back(); }

void add_option(CLI::App& app, const Option& option) {
  if (option.name.starts_with('-') && option.value.empty()) {
    app.add_flag(option.name)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* const added = app.add_option(option.name)->description(option.help)->type_name(option.value);
  added->required(option.use == Option::Use::required);
  if (option.use == Option::Use::repeats) added->take_all();
}

Invocation parse_with(CLI::App& app, int argc, const char* const* argv) {
  Invocation invocation;
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    invocation.answer = fmt::format("{}\n", version.what());
  } catch (const CLI::CallForHelp&) {
    invocation.answer = app.help();
  } catch (const CLI::ParseError& error) {
    invocation.mistake = wording::printable(error.what());
  }
  return invocation;
}

Arguments arguments_of(const CLI::App& app, const Command& command) {
  Arguments arguments;
  for (const Option& option : command.options) {
    const CLI::Option* const given = app.get_option(key_of(option));
    if (given->count() > 0) arguments.set(key_of(option), given->results());
  }
  return arguments;
}

}  // namespace

Invocation parse(std::span<const Command> commands, int argc, const char* const* argv) {
  CLI::App app(
      "Rotates and slices the arrays in HDF5, netCDF-4 and MATLAB 7.3 files, on any number of ranks.",
      "selvage");
  app.set_version_flag("--version", "selvage " SELVAGE_VERSION_STRING);
  app.require_subcommand(0, 1);
  app.footer(overview_notes);
  std::vector<std::string> names;
  for (const Command& command : commands) {
    CLI::App* const subcommand = app.add_subcommand(command.name, command.summary)->footer(command.notes);
    for (const Option& option : command.options) add_option(*subcommand, option);
    names.push_back(command.name);
  }

  Invocation invocation = parse_with(app, argc, argv);
  for (const Command& command : commands) {
    const CLI::App* const subcommand = app.get_subcommand(command.name);
    if (subcommand->count() == 0) continue;
    invocation.command = &command;
    invocation.arguments = arguments_of(*subcommand, command);
  }
  if (invocation.command == nullptr && invocation.answer.empty()) {
    invocation.mistake = fmt::format("{}the subcommands are {}",
                                     argc > 1 ? wording::in_quotes(argv[1]) + " is no subcommand; " : "",
                                     wording::list_text(names));
  }
  return invocation;
}

Invocation parse(const Command& program, int argc, const char* const* argv) {
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", program.name + " " SELVAGE_VERSION_STRING);
  app.footer(program.notes)->allow_extras();
  std::vector<std::string> names;
  for (const Option& option : program.options) {
    add_option(app, option);
    names.push_back(key_of(option));
  }
  Invocation invocation = parse_with(app, argc, argv);
  invocation.command = &program;
  invocation.arguments = arguments_of(app, program);
  for (const std::string& extra : app.remaining()) {
    if (extra == "--" || !invocation.mistake.empty() || !invocation.answer.empty()) continue;
    const std::string word = extra.substr(0, extra.find('='));
    const std::optional<std::string> meant = nearest(word, names);
    invocation.mistake = fmt::format("there is no option {}{}", wording::in_quotes(word),
                                     meant ? fmt::format("; did you mean {}?", *meant) : "");
  }
  return invocation;
}

}  // namespace selvage::command
