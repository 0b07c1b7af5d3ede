#pragma once

#include <vector>

#include "io/file/variable.hpp"

namespace selvage::command {

namespace io = detail::io;

/// What a result reads on one axis: its cell j is the source's `(start + j * step) mod length`.
struct Pick {
  Index length = 0;
  Index start = 0;
  Index step = 1;
  Index count = 0;

  [[nodiscard]] static Pick whole(Index length) { return {length, 0, 1, length}; }

  friend auto operator<=>(const Pick&, const Pick&) = default;
};

using Picks = std::vector<Pick>;

[[nodiscard]] io::Extents shape_after(const Picks& picks);

/// Copies the cells that `picks` choose of `from`, of any type, to `to`. One rank does it, a few MiB at a
/// time.
void copy_picked(const io::Variable& from, const Picks& picks, const io::Variable& to);

}  // namespace selvage::command
