// What an exchange needs of its boundaries. Their kinds shape the route; their constants are read at each
// run, so they may change from step to step at no cost.
#pragma once

#include <selvage/geometry/boundary.hpp>

namespace selvage::detail {

/// Encodes all of the walls but their constants in one number. It is 0 if all are periodic, and negative if
/// any is a seam.
[[nodiscard]] Index code_of(const Boundaries& boundaries, int axes);

/// Writes the constants of one axis's walls to their places in a transfer's `constants`.
void write_constants(const char* call, const Boundary& boundary, int axis, CellType type,
                     std::byte* constants);

}  // namespace selvage::detail
