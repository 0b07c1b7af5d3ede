#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <selvage/exchange/grid.hpp>
#include <selvage/planner/compile_options.hpp>
#include <string>
#include <variant>
#include <vector>

namespace selvage::driver {

using Setting = std::variant<std::int64_t, double, std::string>;

/// An integer, a double with every digit, or a string in quotes.
[[nodiscard]] std::string setting_text(const Setting& setting);

/// A key of the settings file. It is also an option, with hyphens for its underscores.
struct Key {
  enum class Use {
    model,   ///< a restart must have the same value
    run,     ///< a restart may change it
    input,   ///< likewise; a file to read, relative to the settings file, unless it is one of `choices`
    output,  ///< likewise; a file that `Simulation::finish` writes, or none if it is empty
  };

  std::string name;
  Setting fallback;  ///< it also sets the type
  std::string help;
  double least = 0;
  double most = std::numeric_limits<double>::max();
  std::vector<std::string> choices = {};
  Use use = Use::model;

  /// What --help calls the value, if it is text but no path.
  const char* placeholder = nullptr;

  [[nodiscard]] std::string option() const;
};

/// The key `steps_per_exchange`, for an app whose steps can share an exchange.
[[nodiscard]] Key steps_per_exchange_key(Index fallback);

/// The value of each key, and where it came from. They are the same on every rank.
class Settings {
 public:
  /// Every key starts at its fallback. `ranks` is the layout that grids get, or none to have it chosen.
  Settings(std::vector<Key> keys, std::vector<Index> ranks);

  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }
  [[nodiscard]] const Setting& operator[](const std::string& key) const { return entries_.at(key).value; }
  [[nodiscard]] Index integer(const std::string& key) const { return std::get<Index>((*this)[key]); }
  [[nodiscard]] double real(const std::string& key) const { return std::get<double>((*this)[key]); }
  [[nodiscard]] std::string text(const std::string& key) const { return std::get<std::string>((*this)[key]); }

  /// Throws the usage error "`origin` is `value`, but `reason`", where the origin is a file's line or an
  /// option.
  [[noreturn]] void refuse(const std::string& key, const std::string& reason) const;

  /// Collective. A grid on all ranks, unless that many bytes for each cell cannot fit in memory.
  [[nodiscard]] Grid grid(const Shape& shape, std::size_t bytes_per_cell) const;

  /// From --no-optimize, and from the key `steps_per_exchange` if the app has it.
  [[nodiscard]] CompileOptions compile_options() const {
    return {
        .optimize = optimize_,
        .steps_per_exchange = entries_.contains("steps_per_exchange") ? integer("steps_per_exchange") : 0};
  }

  void set_optimize(bool optimize) { optimize_ = optimize; }

  /// Checks the value's type and range. `origin` names the key where the user gave it, as "a.toml:3: size".
  void set(const Key& key, Setting value, const std::string& origin);

 private:
  struct Entry {
    Setting value;
    std::string origin;
  };

  std::vector<Key> keys_;
  std::vector<Index> ranks_;
  std::map<std::string, Entry> entries_;
  bool optimize_ = true;
};

}  // namespace selvage::driver
