// Numbers with units, such as "2us" and "1.5 GB/s".
#pragma once

#include <span>
#include <string_view>

#include "arguments.hpp"

namespace selvage::command {

struct Unit {
  struct Multiple {
    std::string_view name;
    double size = 1;
    bool is_shown = true;  ///< otherwise it is only read
  };

  const char* example;
  std::span<const Multiple> multiples;  ///< those that are shown come first, in ascending order
};

extern const Unit seconds_unit;
extern const Unit rate_unit;

/// The value of an option, if it was given. A number with no unit is in seconds, or in bytes a second.
[[nodiscard]] std::optional<double> quantity(const Arguments& arguments, const std::string& name,
                                             const Unit& unit, double least, double most);

/// With three digits.
[[nodiscard]] std::string quantity_text(double value, const Unit& unit);

}  // namespace selvage::command
