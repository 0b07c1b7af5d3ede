#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <selvage/geometry/box.hpp>
#include <selvage/geometry/grid_options.hpp>
#include <span>
#include <vector>

#include "geometry/cuts.hpp"
#include "geometry/node_map.hpp"

namespace selvage::detail {

class BoxTree;

/// Says which rank owns each cell. Each axis is cut into blocks, and each combination of blocks is one rank's
/// shard. Other ranks own nothing. With no axes, every rank holds the one cell.
///
/// An irregular one is any disjoint boxes instead, which may leave holes. It has no cuts or blocks, so only
/// halos and copies take it.
class Decomposition {
 public:
  /// An axis of a rearranged decomposition: an old axis, or a new, undivided one of some extent.
  struct Axis {
    int old = -1;
    Index extent = 0;
  };

  /// Ranks are numbered row-major.
  Decomposition(int ranks, std::vector<Cuts> cuts);

  /// `order` lists the rank of each combination of blocks, row-major.
  Decomposition(int ranks, std::vector<Cuts> cuts, std::vector<int> order);

  /// Returns the decomposition that `options` asks for. What that leaves open is chosen to keep large faces
  /// within nodes. `column_major` says that the first axis is the contiguous one.
  [[nodiscard]] static Decomposition choose(int ranks, const Shape& shape, const GridOptions& options = {},
                                            const NodeMap& nodes = {}, bool column_major = false);

  /// The decomposition in which rank r owns `boxes[r]`. It is regular if it can be. Without a `shape`, the
  /// boxes must leave no holes.
  [[nodiscard]] static Decomposition adopt(std::span<const Box> boxes, const Shape& shape = {});

  [[nodiscard]] bool is_regular() const { return boxes_ == nullptr; }

  /// Throws an error in `call` unless it is regular.
  void require_regular(const char* call) const;

  [[nodiscard]] int ranks() const { return ranks_; }
  [[nodiscard]] int axes() const { return shape_.axes(); }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Cuts& cuts(int axis) const { return cuts_[axis]; }

  /// The number of blocks on each axis.
  [[nodiscard]] Shape blocks() const;

  /// Returns a rank's block on each axis, or nothing if the rank has none.
  [[nodiscard]] std::optional<Point> block_of(int rank) const;

  [[nodiscard]] int rank_at(const Point& block) const;
  [[nodiscard]] Box shard(int rank) const;

  /// It is -1 in a hole.
  [[nodiscard]] int owner(const Point& cell) const;

  /// Calls `visit` with each rank that owns any cell of `box`, which may reach past the domain.
  void for_each_owner(const Box& box, const std::function<void(int)>& visit) const;

  /// The cells of a box within the domain that no rank owns, as disjoint boxes.
  [[nodiscard]] std::vector<Box> holes_in(const Box& box) const;

  /// No shard has more cells than this.
  [[nodiscard]] Index largest_shard() const;

  /// Returns a copy with other cuts on one axis. They must have as many blocks.
  [[nodiscard]] Decomposition with_cuts(int axis, const Cuts& cuts) const;

  /// Adds a point at the end of an axis, which goes with the last cell.
  [[nodiscard]] Decomposition with_last_face(int axis) const;

  /// The same shards, with the axes reordered and undivided ones added. Every old axis appears once.
  [[nodiscard]] Decomposition rearranged(std::span<const Axis> axes) const;

  /// Removes an axis. The ranks that hold its first cell keep their shards, and the others own nothing.
  [[nodiscard]] Decomposition without(int axis) const;

  /// A digest of the shape, the rank layout and a few of the cuts, mixed into `seed`.
  [[nodiscard]] std::uint64_t digest(std::uint64_t seed) const;

  /// Whether both give every cell to the same rank.
  [[nodiscard]] bool operator==(const Decomposition& other) const;

  /// Whether the two are interchangeable. Decompositions that are only equal may differ in their empty
  /// shards.
  [[nodiscard]] bool is_identical(const Decomposition& other) const;

 private:
  struct Order {
    std::vector<int> rank_at;
    std::vector<int> place_of;  ///< -1 for a rank that has none
  };

  /// An irregular one.
  Decomposition(const Shape& shape, std::vector<Box> boxes);

  int ranks_;
  std::vector<Cuts> cuts_;
  Shape shape_;
  Point strides_;  ///< a shard's place is `first_place_` plus the sum of block times stride
  Index first_place_ = 0;
  std::shared_ptr<const Order> order_;    ///< maps places to ranks; null if they are the same
  std::shared_ptr<const BoxTree> boxes_;  ///< the shards, if it is irregular
};

/// Throws an error in `call` for a negative extent, or for more cells than a grid can have.
void require_shape(const char* call, const Shape& shape);

}  // namespace selvage::detail
