// A sharded array as long runs of its row-major bytes, which is what disks and checksums want.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <selvage/array/any_array.hpp>
#include <span>
#include <vector>

#include "io/file/slabs.hpp"

namespace selvage::detail::io {

/// A band is a run of cells that are consecutive in the whole array's row-major order.
struct Band {
  Hyperslab region;
  std::uint64_t offset = 0;  ///< the bytes of the array before it
  std::size_t bytes = 0;
};

/// An array cut into bands of a few MiB, of which each rank of `comm` takes an even share, in order.
class Bands {
 public:
  Bands(MPI_Comm comm, const Shape& shape, std::size_t cell_size);

  [[nodiscard]] std::span<const Band> of_rank(int rank) const;
  [[nodiscard]] std::span<const Band> mine() const { return of_rank(rank_); }

 private:
  int rank_ = 0;
  int ranks_ = 1;
  std::vector<Band> bands_;
};

/// Collective. Brings each band of `x` to the rank that takes it, one at a time, and calls `use` there. If
/// that throws, every rank does.
void for_each_band(const AnyArray& x, const std::function<void(const Band&, const std::byte* cells)>& use);

}  // namespace selvage::detail::io
