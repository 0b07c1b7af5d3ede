// The one redistribution between a sharded array and a file. Files and checksums want long runs of bytes and
// whole chunks, which an array's shards need not be.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <selvage/array/any_array.hpp>

#include "geometry/decomposition.hpp"
#include "io/file/slabs.hpp"

namespace selvage::detail::io {

/// Is called on every rank with the fraction of some work that is done. It may be empty.
using Progress = std::function<void(double done)>;

/// The least box of an array that is worth a call of its own to the file. Such boxes tile the array, and the
/// first starts `offset` cells before it.
struct Grain {
  Shape shape;
  Point offset;
};

/// The grain of an array whose first cell is at `origin` in a dataset. `chunk` is empty unless that is
/// chunked, and `filtered` says that a chunk can only be read or written whole.
[[nodiscard]] Grain grain_of(const Shape& shape, std::size_t cell_size, const Extents& origin = {},
                             const Extents& chunk = {}, bool filtered = false);

/// Gives each rank of `array` a box of whole grains, near its shard. It is `array` itself if no shard has
/// more than a small part of its cells in divided grains.
[[nodiscard]] Decomposition aligned_with(const Decomposition& array, const Grain& grain);

/// An array cut into bands, which are boxes of whole grains and of a few MiB. Ranks take one band each at a
/// time, and its cells travel by a schedule, as those of any other movement do.
///
/// Every call is collective. If the function that it is given throws on one rank, the call throws on all.
class Bands {
 public:
  /// With an `only_taker`, that rank of the grid takes all bands. Making this is not collective.
  Bands(const Grid& grid, std::size_t cell_size, const Grain& grain, std::optional<int> only_taker = {},
        Progress progress = {});

  /// Calls `visit` with each band, on the rank that takes it, and with room for its cells.
  void for_each(const std::function<void(const Box& band, std::byte* room)>& visit) const;

  /// Brings the cells of each band of `x` to the rank that takes it, and calls `use` there.
  void gather(const AnyArray& x,
              const std::function<void(const Box& band, const std::byte* cells)>& use) const;

  /// Calls `fill` for each band on the rank that takes it, and brings the cells to their places in `x`.
  void scatter(const AnyArray& x, const std::function<void(const Box& band, std::byte* cells)>& fill) const;

 private:
  /// Runs a function, unless one has failed before. It keeps an exception for the next check.
  using Attempt = std::function<void(const std::function<void()>&)>;

  /// Calls `step` for as many rounds as any rank has bands.
  void in_rounds(
      const std::function<void(Index round, const Box& band, std::byte* room, const Attempt&)>& step,
      bool reading) const;

  /// The cells of `band` within the shard's own, if they lie there without gaps, and no other rank has any.
  [[nodiscard]] std::byte* in_place(const Box& band, std::byte* shard) const;

  /// Moves this round's cells from the shards to the bands, or back.
  void move(Index round, std::byte* shard, const Box& band, std::byte* room, bool back) const;

  Grid grid_;
  std::size_t cell_size_;
  Grain grain_;
  Decomposition takers_;
  int first_taker_;  ///< takes the cell of an array with no axes
  bool is_local_;    ///< every band lies in the shard of the rank that takes it
  Progress progress_;
};

/// Calls `visit` with each run of `band` that has no gaps in the row-major bytes of an array of that shape.
/// `offset` counts within the array, and `at` within the band.
void for_each_run(const Box& band, const Shape& shape, std::size_t cell_size,
                  const std::function<void(std::uint64_t offset, std::size_t at, std::size_t bytes)>& visit);

}  // namespace selvage::detail::io
