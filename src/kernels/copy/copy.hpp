#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/cell_types.hpp"

namespace selvage::detail {

/// What a copy does with a cell and the one that it lands on.
enum class Action : std::uint8_t { assign, add, minimum, maximum };

/// Writes the cell that leaves any other as it is under `action`, which is not `assign`.
void write_identity(CellType type, Action action, std::byte* cell);

/// Strides are in bytes.
struct Loop {
  Index count = 1;
  Index to_stride = 0;
  Index from_stride = 0;

  friend bool operator==(const Loop&, const Loop&) = default;
};

/// A place in memory: an offset from one of the base addresses that are given when the copy runs.
struct Address {
  int slot = 0;
  Index offset = 0;
};

/// A box of cells going from one strided place to another, as nested loops around a contiguous row.
struct Copy {
  Address to;
  Address from;
  Index row_bytes = 0;
  int depth = 0;
  Loop loops[max_view_axes];  ///< innermost first; those past `depth` run once
  Action action = Action::assign;
  bool negate = false;
  Number number = Number::u8;

  /// Copies of one group touch the same arrays.
  int group = 0;

  /// It overlaps copies that come before it in its list, and must run after them.
  bool ordered = false;

  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index bytes() const { return rows() * row_bytes; }
  [[nodiscard]] SELVAGE_HOST_DEVICE bool computes() const { return negate || action != Action::assign; }

  /// Whether several of its rows land on the same cells. Only the host runs such a copy, on one thread.
  [[nodiscard]] bool overlaps_itself() const { return depth > 0 && loops[depth - 1].to_stride == 0; }
};

/// The copy with one loop per axis, none of them empty, in the order and with the longest rows that memory
/// allows.
[[nodiscard]] Copy make_copy(Address to, Address from, std::span<const Loop> axes, CellType type,
                             Action action = Action::assign, bool negate = false);

}  // namespace selvage::detail
