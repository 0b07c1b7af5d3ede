#include "quantities.hpp"

#include <algorithm>

#include "io/file/names.hpp"

namespace selvage::command {

namespace {

constexpr Unit::Multiple times[] = {
    {"ps", 1e-12},           {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"\u00B5s", 1e-6, false},
    {"\u03BCs", 1e-6, false}};
constexpr Unit::Multiple rates[] = {{"B/s", 1},
                                    {"kB/s", 1e3},
                                    {"MB/s", 1e6},
                                    {"GB/s", 1e9},
                                    {"TB/s", 1e12},
                                    {"MiB/s", 0x1p20, false},
                                    {"GiB/s", 0x1p30, false},
                                    {"Mbit/s", 1e6 / 8, false},
                                    {"Gbit/s", 1e9 / 8, false}};

std::optional<double> as_quantity(const std::string& text, const Unit& unit) {
  for (const Unit::Multiple& multiple : unit.multiples) {
    if (!text.ends_with(multiple.name)) continue;
    std::string number = text.substr(0, text.size() - multiple.name.size());
    if (number.ends_with(' ')) number.pop_back();
    if (const std::optional<double> value = as_real(number)) return *value * multiple.size;
  }
  return as_real(text);
}

}  // namespace

const Unit seconds_unit = {"2us", times};
const Unit rate_unit = {"1.5GB/s", rates};

std::optional<double> quantity(const Arguments& arguments, const std::string& name, const Unit& unit,
                               double least, double most) {
  if (!arguments.has(name)) return {};
  const std::string shown = detail::io::in_quotes(arguments.text(name));
  const std::optional<double> value = as_quantity(arguments.text(name), unit);
  if (!value) {
    std::vector<std::string> names;
    for (const Unit::Multiple& multiple : unit.multiples) {
      if (static_cast<unsigned char>(multiple.name.front()) < 0x80) names.emplace_back(multiple.name);
    }
    misuse("{} is {}; give a number and its unit, such as {}; the units are {}", name, shown, unit.example,
           detail::io::list_text(names));
  }
  if (!(*value >= least && *value <= most)) {
    misuse("{} is {}, which is {}; give {} to {} with its unit, such as {}", name, shown,
           quantity_text(*value, unit), quantity_text(least, unit), quantity_text(most, unit), unit.example);
  }
  return value;
}

std::string quantity_text(double value, const Unit& unit) {
  constexpr double rounds_up = 0.9995;
  Unit::Multiple best = unit.multiples.front();
  for (const Unit::Multiple& multiple : unit.multiples) {
    if (multiple.is_shown && (value > 0 ? value >= rounds_up * multiple.size : multiple.size == 1))
      best = multiple;
  }
  const double number = value / best.size;
  return number >= 100 && number < 1e9 ? fmt::format("{:.0f} {}", number, best.name)
                                       : fmt::format("{:.3g} {}", number, best.name);
}

}  // namespace selvage::command
