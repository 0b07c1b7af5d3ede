// Boxes of a dataset's cells.
#pragma once

#include <selvage/geometry/box.hpp>
#include <vector>

#include "io/file/dataset.hpp"

namespace selvage::detail::io {

/// A box of a dataset's cells.
struct Hyperslab {
  Extents start;
  Extents count;
};

/// Where `box` lies in a dataset if the array's first cell is at `origin`. The dataset may have more axes
/// than the array, before the array's own. An empty origin is the dataset's first cell.
[[nodiscard]] Hyperslab hyperslab_of(const Box& box, const Extents& origin);

/// Cuts `region` into pieces of at most `most_cells`, between chunks if one fits. An empty `chunk` is a cell.
[[nodiscard]] std::vector<Hyperslab> cut_into_slabs(const Hyperslab& region, const Extents& chunk,
                                                    Index most_cells);

/// Cuts `region` into its parts in each chunk.
[[nodiscard]] std::vector<Hyperslab> cut_at_chunks(const Hyperslab& region, const Extents& chunk);

/// The cells that are in both. A count of it may be 0.
[[nodiscard]] Hyperslab common_part(const Hyperslab& a, const Hyperslab& b);

/// The pieces in which one rank moves a region of `dataset`: whole chunks, and at most 1 GiB.
[[nodiscard]] std::vector<Hyperslab> slabs_of(const Dataset& dataset, const Hyperslab& region,
                                              std::size_t cell_size);

/// The dataspace of `dataset` with `region` selected.
[[nodiscard]] Handle select(hid_t dataset, const Hyperslab& region);

/// The dataspace of a dense copy of `whole` with the cells of `slab` selected.
[[nodiscard]] Handle select_in_memory(const Hyperslab& whole, const Hyperslab& slab);

}  // namespace selvage::detail::io
