#pragma once

#include <string>
#include <utility>
#include <vector>

#include "settings.hpp"

namespace selvage::driver {

using Numbers = std::vector<std::pair<std::string, Setting>>;

/// A result beside its reference value.
struct Check {
  std::string name;
  double value = 0;
  double expected = 0;
  double tolerance = 0;
};

}  // namespace selvage::driver
