#pragma once

#include <selvage/geometry/indices.hpp>
#include <string>
#include <vector>

namespace selvage {

/// How a plan runs its operators. The results have the same bits either way.
enum class Kernels {
  automatic,   ///< as SELVAGE_KERNELS says; by default generated if a C compiler is at hand, and else
               ///< interpreted
  generated,   ///< as machine code for this processor; `compile` throws if that cannot be had
  interpreted  ///< with no compiler, and more slowly
};

struct CompileOptions {
  /// With false, no rule applies: each operation runs by itself, as its eager form does.
  bool optimize = true;

  /// Allows the rules that change how floating-point results are rounded.
  bool reassociate = false;

  /// Names of rules, or of sets of rules, that must not apply.
  std::vector<std::string> disable = {};

  /// How many steps of local stencils share one exchange, up to 256. With 0 the planner chooses.
  Index steps_per_exchange = 0;

  Kernels kernels = Kernels::automatic;
};

}  // namespace selvage
