// Moving a shard between memory and a dataset, a piece at a time.
#pragma once

#include <mpi.h>

#include <functional>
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

/// The pieces in which to move a region of `dataset`: small enough to show progress, and at most 1 GiB.
[[nodiscard]] std::vector<Hyperslab> slabs_of(const Dataset& dataset, const Hyperslab& region,
                                              std::size_t cell_size);

/// The dataspace of `dataset` with `region` selected; with a `step`, its cells lie that far apart.
[[nodiscard]] Handle select(hid_t dataset, const Hyperslab& region, const Extents& step = {});

/// The dataspace of a dense copy of `whole` with the cells of `slab` selected.
[[nodiscard]] Handle select_in_memory(const Hyperslab& whole, const Hyperslab& slab);

/// Is called on every rank with the fraction of some work that is done. It may be empty.
using Progress = std::function<void(double done)>;

/// Collective. Calls `work(i)` for each i below this rank's `count`. The ranks keep in step, so that progress
/// is that of all of them and an error on one stops all at once.
void in_rounds(MPI_Comm comm, std::size_t count, const std::function<void(std::size_t)>& work,
               const Progress& progress);

}  // namespace selvage::detail::io
