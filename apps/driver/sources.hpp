// Where settings come from: the fallbacks, then the settings file, then the command line.
#pragma once

#include <string>

#include "parser.hpp"
#include "settings.hpp"

namespace selvage::driver {

struct App;

/// "a whole number from 1 to 9"
[[nodiscard]] std::string wanted_by(const Key& key);

/// The app's options and its help.
[[nodiscard]] command::Command command_of(const App& app);

/// Collective.
[[nodiscard]] Settings settings_of(const App& app, const command::Arguments& arguments);

/// Collective. Sets the keys that a TOML file has.
void read_settings_file(const std::string& path, Settings& settings);

}  // namespace selvage::driver
