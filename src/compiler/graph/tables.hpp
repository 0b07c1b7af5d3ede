// Grids and walls, which the nodes of a program refer to by id, so that they stay small and compare quickly.
#pragma once

#include <deque>
#include <map>
#include <selvage/geometry/boundary.hpp>
#include <vector>

#include "base/id.hpp"
#include "geometry/decomposition.hpp"

namespace selvage::detail {

using Bytes = std::vector<std::byte>;

enum class GridId : int { none = -1 };
/// `none` is for a side that no read crosses.
enum class WallId : int { none = -1, periodic = 0 };

/// A wall whose constant has been converted to the type of the cells.
struct TypedWall {
  Wall::Kind kind = Wall::Kind::periodic;
  bool negated = false;
  Bytes cell = {};  ///< the constant

  friend bool operator==(const TypedWall&, const TypedWall&) = default;
};

/// Gives equal grids one id, and equal walls too.
class Tables {
 public:
  /// The nodes of the communicator, for the grids that the planner chooses.
  NodeMap nodes;

  [[nodiscard]] GridId intern(const Decomposition& grid);
  [[nodiscard]] WallId intern(const TypedWall& wall);
  const Decomposition& operator[](GridId id) const { return grids_[index_of(id)]; }
  const TypedWall& operator[](WallId id) const { return walls_[index_of(id)]; }

  /// The shards of a few ranks, which are the same ranks for every grid: all of a small job, and evenly
  /// spaced ones of a large one. Estimates made from them come out the same on every rank.
  [[nodiscard]] const std::vector<Box>& samples(GridId id) const;
  /// An exchange reads a wall's constant each time that it runs, so an eager shift may change it.
  [[nodiscard]] Bytes& constant(WallId id) { return walls_[index_of(id)].cell; }
  /// Whether the cells past the wall are unchanged copies of other cells.
  [[nodiscard]] bool is_plain(WallId id) const {
    return id == WallId::none || ((*this)[id].kind != Wall::Kind::constant && !(*this)[id].negated);
  }

 private:
  std::deque<Decomposition> grids_;
  std::multimap<std::uint64_t, GridId> by_digest_;
  mutable std::deque<std::vector<Box>> samples_;
  std::deque<TypedWall> walls_ = {TypedWall{}};
};

}  // namespace selvage::detail
