#pragma once

#include <selvage/geometry/indices.hpp>
#include <selvage/geometry/per_axis.hpp>

namespace selvage {

/// As the end of a range, the end of the axis. `{-3, to_end}` is the last three cells.
inline constexpr Index to_end = INT64_MAX;

/// The indices `start`, `start + step`, ... below `end`. `{}` is a whole axis. A negative bound counts from
/// the end of the axis.
struct Range {
  Range() = default;

  template <std::integral Start, std::integral End, std::integral Step = Index>
  Range(Start first, End past, Step stride = 1)
      : start(static_cast<Index>(first)),
        end(static_cast<Index>(past)),
        step(static_cast<Index>(stride)),
        whole(false) {}

  Index start = 0;
  Index end = 0;
  Index step = 1;
  bool whole = true;  ///< `start` and `end` are those of the axis
};

/// One range per axis. Axes past the end of the list are whole.
using Ranges = detail::PerAxis<Range>;

}  // namespace selvage
