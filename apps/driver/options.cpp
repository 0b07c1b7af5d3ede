#include "app.hpp"
#include "program.hpp"
#include "sources.hpp"

namespace selvage::driver {

namespace {

std::vector<Key> keys_of(const App& app) {
  std::vector<Key> keys = app.keys;
  const auto add = [&](const char* name, const Setting& fallback, const char* help) {
    keys.push_back({.name = name, .fallback = fallback, .help = help, .most = 1e15, .use = Key::Use::run});
  };
  add("steps", app.steps, "The step to stop at, counted from the first run's start");
  keys.back().least = app.steps < 0 ? -1 : 0;
  if (app.steps < 0) keys.back().help += "; -1 is the problem's own end";
  add("output", "", "The netCDF-4 file for a time series; an XDMF file is written beside it");
  add("frames", "", "The directory for PNG pictures");
  add("output_every", 0, "The steps between outputs and frames; 0 is the first and the last only");
  add("checkpoint", "", "The file to save the state in: at the end, and on SIGTERM or SIGUSR1");
  add("checkpoint_every", 0, "The steps between checkpoints; 0 is none between");
  return keys;
}

command::Option option_for(const Key& key) {
  const auto* const words = std::get_if<std::string>(&key.fallback);
  std::string value = std::holds_alternative<Index>(key.fallback) ? "N" : "X";
  if (words != nullptr) value = key.choices.empty() || key.use == Key::Use::input ? "PATH" : "NAME";
  if (key.placeholder != nullptr) value = key.placeholder;
  if (words != nullptr && words->empty()) return {key.option(), value, key.help};
  return {key.option(), value, fmt::format("{} (default {})", key.help, setting_text(key.fallback))};
}

/// What an option's text stands for. A number that is none stays text, for Settings::set to refuse.
Setting setting_from(const Key& key, const std::string& text) {
  if (std::holds_alternative<std::string>(key.fallback)) return text;
  if (const std::optional<Index> integer = command::as_integer(text)) return *integer;
  if (const std::optional<double> real = command::as_real(text)) return *real;
  return text;
}

}  // namespace

command::Command command_of(const App& app) {
  std::vector<command::Option> options = {
      {"SETTINGS", "", fmt::format("A TOML file, such as config/{}.toml; options override it", app.name)}};
  for (const Key& key : keys_of(app)) options.push_back(option_for(key));
  options.insert(options.end(),
                 {{"--restart", "PATH", "Go on from this checkpoint, on any number of ranks"},
                  {"--overwrite", "", "Replace an output file that exists"},
                  {"--ranks", "N,N,...", "The number of ranks along each axis; 0 lets selvage choose"},
                  {"--verify", "", "Compare with the reference values, and exit with 1 if any is missed"},
                  {"--no-optimize", "", "Run each operation of a step by itself, with its own exchange"},
                  {"--explain", "", "Print the plan of a step"},
                  {"--json", "", "Print one JSON object in place of the summary"},
                  {"--progress", "", "Show progress from the start, not only after a second"},
                  {"--no-progress", "", "Never show progress"}});
  const std::string notes = fmt::format(R"(--verify knows {1}.

Examples:
  selvage-{0} config/{0}.toml --verify{3}
  mpirun -np 4 selvage-{0} --output run.h5 --frames pictures --checkpoint state.h5
  mpirun -np 3 selvage-{0} --restart state.h5 --steps {2}

The exit code is 0, 1 for a failure, or 2 for wrong usage or settings.)",
                                        app.name, app.cases, app.steps < 0 ? app.steps : 2 * app.steps,
                                        app.verifiable.empty() ? "" : " " + app.verifiable);
  return {"selvage-" + app.name, app.summary, options, notes};
}

Settings settings_of(const App& app, const command::Arguments& arguments) {
  Settings settings(keys_of(app), command::rank_layout(arguments));
  settings.set_optimize(!arguments.has("--no-optimize"));
  if (arguments.has("SETTINGS")) read_settings_file(arguments.text("SETTINGS"), settings);
  for (const Key& key : settings.keys()) {
    const std::string option = key.option();
    if (arguments.has(option)) settings.set(key, setting_from(key, arguments.text(option)), option);
  }
  if (settings.integer("checkpoint_every") > 0 && settings.text("checkpoint").empty()) {
    settings.refuse("checkpoint_every", "there is no file to save to; give --checkpoint");
  }
  if (settings.integer("output_every") > 0 && (settings.text("output") + settings.text("frames")).empty()) {
    settings.refuse("output_every", "there is nowhere to write to; give --output or --frames");
  }
  return settings;
}

}  // namespace selvage::driver
