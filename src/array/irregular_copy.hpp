// Copies to and from fields on irregular grids, which the planner does not take.
#pragma once

#include "array/borrowed.hpp"

namespace selvage::detail {

/// Collective. Copies the owned cells of `from` to the same indices of `to`. They may lie on any grids. The
/// cells of `to` in the holes of `from` get the constant that its halo has for holes, or else stay as they
/// are.
void copy_between_any_grids(const char* call, const Borrowed& from, const Borrowed& to);

}  // namespace selvage::detail
