#pragma once

#include "kernels/copy/copy.hpp"
#include "schedule/schedule.hpp"

namespace selvage::detail {

/// Where the cells of a box lie.
struct Layout {
  Address address;  ///< of the box's first cell
  Box box;
  Point strides;   ///< in bytes; 0 where one cell stands for all
  Index ring = 0;  ///< if above 0, so many planes take turns in memory

  [[nodiscard]] static Layout dense(Address address, const Box& box, std::size_t cell_size);

  /// One cell, for any index.
  [[nodiscard]] static Layout repeated(Address address, int axes);

  /// The same memory, for a box within this one. It is no ring.
  [[nodiscard]] Layout part(const Box& inner) const;

  /// Whether cells of that size have no gaps between them, and are row-major or else column-major.
  [[nodiscard]] bool is_packed(Index cell_size, bool column_major) const;

  /// Where a cell lies, in a ring too.
  [[nodiscard]] Address address_of(Point cell) const;

  /// The bytes from the box's first cell to `cell`, along the axes from `first`.
  [[nodiscard]] Index offset_of(const Point& cell, int first = 0) const;
};

/// The copy of a piece along the axes from `first`. Neither is a ring along those.
[[nodiscard]] Copy copy_of(const Layout& to, const Layout& from, const Piece& piece, CellType type,
                           int first = 0);

/// Copies the cells of `box` on the host, between two dense arrays that both hold it.
void copy_box(std::byte* to, const Box& to_box, const std::byte* from, const Box& from_box, const Box& box,
              CellType type);

}  // namespace selvage::detail
