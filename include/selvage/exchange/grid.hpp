#pragma once

#include <mpi.h>

#include <memory>
#include <selvage/geometry/box.hpp>
#include <selvage/geometry/grid_options.hpp>
#include <selvage/geometry/indices.hpp>

namespace selvage {

namespace detail {
struct GridState;
}

/// A global shape, cut into one shard per rank. A cheap handle to something immutable.
class Grid {
 public:
  /// Collective. Earlier ranks of an axis take the remainder, and ranks are numbered row-major, as by
  /// `MPI_Cart_create`. Every rank holds the one cell of a grid with no axes.
  Grid(MPI_Comm comm, const Shape& shape, const GridOptions& options = {});

  /// Collective. The grid on which this rank owns `owned`. The boxes may come in any rank order, but must
  /// tile a domain that starts at 0. An empty box may lie anywhere.
  [[nodiscard]] static Grid adopt(MPI_Comm comm, const Box& owned);

  /// Collective. The same, for any disjoint boxes within a domain whose shape is given.
  [[nodiscard]] static Grid adopt(MPI_Comm comm, const Box& owned, const AdoptOptions& options);

  explicit Grid(std::shared_ptr<detail::GridState> state) : state_(std::move(state)) {}

  [[nodiscard]] const Shape& shape() const;
  [[nodiscard]] int axes() const { return shape().axes(); }

  /// The number of cells on all ranks together, and in any holes.
  [[nodiscard]] Index size() const;

  /// Whether it has no holes, and every cut runs straight through the domain. Other grids serve only halos
  /// and copies of their fields.
  [[nodiscard]] bool is_regular() const;

  /// The number of shards along each axis of a regular grid.
  [[nodiscard]] Shape ranks() const;

  /// This rank's shard, in global indices.
  [[nodiscard]] Box owned() const;

  /// Any rank's shard.
  [[nodiscard]] Box owned(int rank) const;

  /// The rank that owns a cell, or -1 in a hole.
  [[nodiscard]] int owner(const Point& cell) const;

  /// The communicator that the grid was made on. The grid cannot be used once that is freed.
  [[nodiscard]] MPI_Comm comm() const;

  /// This rank's number in `comm()`.
  [[nodiscard]] int rank() const;

  /// Whether both are on one communicator, and give every cell to the same rank.
  [[nodiscard]] bool operator==(const Grid& other) const;

  [[nodiscard]] detail::GridState& state() const { return *state_; }

 private:
  std::shared_ptr<detail::GridState> state_;
};

}  // namespace selvage
