// The one file that includes toml++.
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "sources.hpp"
#include "spelling.hpp"
#include "whole_file.hpp"
#include "wording.hpp"

namespace selvage::driver {

namespace {

using command::misuse;
using wording::printable;

constexpr std::size_t most_settings_bytes = 32 << 10;

const Key& key_named(const Settings& settings, const std::string& name, const toml::node& node,
                     const std::string& place) {
  std::vector<std::string> names;
  for (const Key& key : settings.keys()) {
    if (key.name == name) return key;
    names.push_back(key.name);
  }
  if (node.is_table()) {
    misuse("{}: there is no table [{}]; give every key at the top, with no heading", place, printable(name));
  }
  const std::optional<std::string> meant = command::nearest(name, names);
  misuse("{}: there is no key {}; {}", place, wording::in_quotes(name),
         meant ? fmt::format("did you mean \"{}\"?", *meant) : "the keys are " + wording::list_text(names));
}

Setting setting_in(const toml::node& node, const Key& key, const std::string& origin,
                   const std::string& path) {
  if (node.is_integer()) return node.as_integer()->get();
  if (node.is_floating_point()) return node.as_floating_point()->get();
  if (!node.is_string()) {
    std::ostringstream type;
    type << node.type();
    misuse("{} is a TOML {}, but it takes {}", origin, type.str(), wanted_by(key));
  }
  const std::string& text = node.as_string()->get();
  if (key.use != Key::Use::input || text.empty() || std::ranges::count(key.choices, text) > 0) return text;
  return (std::filesystem::path(path).parent_path() / text).string();
}

}  // namespace

void read_settings_file(const std::string& path, Settings& settings) {
  const auto place_of = [&](const toml::source_region& where) {
    return fmt::format("{}:{}", printable(path), where.begin.line);
  };
  toml::table table;
  try {
    table = toml::parse(read_text(path, most_settings_bytes));
  } catch (const toml::parse_error& error) {
    misuse("{}:{}: {}; each line is like size = 64 or output = \"run.h5\"", place_of(error.source()),
           error.source().begin.column, printable(std::string(error.description())));
  }
  for (const auto& [name, node] : table) {
    const std::string place = place_of(name.source());
    const Key& key = key_named(settings, std::string(name.str()), node, place);
    const std::string origin = fmt::format("{}: {}", place, key.name);
    settings.set(key, setting_in(node, key, origin, path), origin);
  }
}

}  // namespace selvage::driver
