#pragma once

#include <selvage/exchange/field.hpp>

namespace selvage::detail {

/// The addresses from the lowest byte of a view up to past its highest. They are equal if it has no cells.
[[nodiscard]] std::pair<Index, Index> address_range(const Cells& view);

/// Whether two views share a byte. Views that interleave, as the members of an array of structs do, share
/// none.
[[nodiscard]] bool overlap(const Cells& a, const Cells& b);

}  // namespace selvage::detail
