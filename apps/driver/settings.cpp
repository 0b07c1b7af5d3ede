#include "settings.hpp"

#include <algorithm>
#include <selvage/array/memory.hpp>

#include "arguments.hpp"
#include "sources.hpp"
#include "spelling.hpp"
#include "wording.hpp"

namespace selvage::driver {

std::string setting_text(const Setting& setting) {
  if (const auto* const text = std::get_if<std::string>(&setting)) return wording::in_quotes(*text);
  if (const auto* const integer = std::get_if<Index>(&setting)) return std::to_string(*integer);
  const std::string digits = fmt::format("{}", std::get<double>(setting));
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

std::string Key::option() const {
  std::string text = "--" + name;
  std::ranges::replace(text, '_', '-');
  return text;
}

Key steps_per_exchange_key(Index fallback) {
  return {.name = "steps_per_exchange",
          .fallback = fallback,
          .help = "The steps that share one deeper exchange; 0 lets the planner choose",
          .most = 256,
          .use = Key::Use::run};
}

std::string wanted_by(const Key& key) {
  if (std::holds_alternative<std::string>(key.fallback)) {
    if (key.choices.empty() || key.use == Key::Use::input) return "text in quotes";
    std::vector<std::string> choices(key.choices.size());
    std::ranges::transform(key.choices, choices.begin(), wording::in_quotes);
    return "one of " + wording::list_text(choices);
  }
  const char* const kind = std::holds_alternative<Index>(key.fallback) ? "a whole number" : "a number";
  if (key.most == std::numeric_limits<double>::max()) return fmt::format("{}, {} or more", kind, key.least);
  return fmt::format("{} from {} to {}", kind, key.least, key.most);
}

Settings::Settings(std::vector<Key> keys, std::vector<Index> ranks)
    : keys_(std::move(keys)), ranks_(std::move(ranks)) {
  for (const Key& key : keys_) entries_[key.name] = {key.fallback, key.name};
}

void Settings::refuse(const std::string& key, const std::string& reason) const {
  const Entry& entry = entries_.at(key);
  command::misuse("{} is {}, but {}", entry.origin, setting_text(entry.value), reason);
}

void Settings::set(const Key& key, Setting value, const std::string& origin) {
  if (std::holds_alternative<double>(key.fallback) && std::holds_alternative<Index>(value)) {
    value = static_cast<double>(std::get<Index>(value));
  }
  entries_[key.name] = {value, origin};
  const std::string reason = "it takes " + wanted_by(key);
  const auto* const words = std::get_if<std::string>(&value);
  if (value.index() != key.fallback.index()) refuse(key.name, reason);
  if (words == nullptr) {
    const double number =
        std::holds_alternative<Index>(value) ? static_cast<double>(integer(key.name)) : real(key.name);
    if (!(number >= key.least && number <= key.most)) refuse(key.name, reason);
  } else if (words->find('\0') != std::string::npos) {
    refuse(key.name, "it cannot have a null character");
  } else if (key.use != Key::Use::input && !key.choices.empty() &&
             std::ranges::count(key.choices, *words) == 0) {
    const std::optional<std::string> meant = command::nearest(*words, key.choices);
    refuse(key.name, meant ? fmt::format("{}; did you mean \"{}\"?", reason, *meant) : reason);
  }
}

Grid Settings::grid(const Shape& shape, std::size_t bytes_per_cell) const {
  if (!ranks_.empty() && ranks_.size() != shape.size()) {
    command::misuse("--ranks is for {}, but the grid is {}; give one count for each of its {}",
                    wording::axes_text(std::ssize(ranks_)), wording::shape_text(shape),
                    wording::axes_text(shape.axes()));
  }
  Grid grid(MPI_COMM_WORLD, shape, {.ranks = ranks_});
  require_memory("the run is too large", grid, bytes_per_cell);
  return grid;
}

}  // namespace selvage::driver
