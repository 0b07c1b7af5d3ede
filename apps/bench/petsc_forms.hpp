#pragma once

#include <functional>
#include <vector>

#include "halo_baselines.hpp"
#include "timing.hpp"

namespace bench {

/// A DMDA's global-to-local and local-to-local updates, on vectors of their own; or none, in a build without
/// PETSc. `value(i, j, k)` is what belongs at a position in this rank's ghosted shard.
[[nodiscard]] std::vector<Form> petsc_forms(const HaloProblem& problem,
                                            const std::function<double(int, int, int)>& value);

}  // namespace bench
