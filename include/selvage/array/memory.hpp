#pragma once

#include <selvage/array/any_array.hpp>
#include <string>

namespace selvage {

/// Throws an Error that starts with `what` if `bytes_per_cell` for each cell of `grid` cannot fit in the
/// memory of a rank or a node. It does not communicate, but all ranks come to the same answer.
inline void require_memory(const std::string& what, const Grid& grid, std::size_t bytes_per_cell) {
  detail::require_memory(what.c_str(), grid, {.size = bytes_per_cell}, 1);
}

}  // namespace selvage
