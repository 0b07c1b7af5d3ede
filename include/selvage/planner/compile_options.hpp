#pragma once

#include <selvage/geometry/indices.hpp>
#include <string>
#include <vector>

namespace selvage {

struct CompileOptions {
  /// With false, no rule applies: each operation runs by itself, as its eager form does.
  bool optimize = true;

  /// Allows the rules that change how floating-point results are rounded.
  bool reassociate = false;

  /// Names of rules, or of sets of rules, that must not apply.
  std::vector<std::string> disable = {};

  /// How many steps of local stencils share one exchange, up to 256. With 0 the planner chooses.
  Index steps_per_exchange = 0;
};

}  // namespace selvage
