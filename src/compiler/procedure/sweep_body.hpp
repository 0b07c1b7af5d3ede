// The kernels that one pass over a rank's cells runs for one step.
#pragma once

#include <optional>

#include "compiler/graph/graph.hpp"
#include "compiler/procedure/chain.hpp"
#include "schedule/reduction.hpp"

namespace selvage::detail {

enum class ValueId : int { none = -1 };
enum class ScalarId : int { none = -1 };

/// What a kernel finds past the two ends of one axis of a value: periodic images of the value, or walls.
struct AxisBoundary {
  Index period = 0;  ///< above the extent, if the value is a part of a periodic one
  WallId low = WallId::none;
  WallId high = WallId::none;

  [[nodiscard]] bool has_wall() const { return low != WallId::none || high != WallId::none; }

  /// The wall on the side 0 or 1. A side that no read crosses has that of the other.
  [[nodiscard]] WallId wall(int side) const {
    return (side == 0 ? low != WallId::none : high == WallId::none) ? low : high;
  }

  friend bool operator==(const AxisBoundary&, const AxisBoundary&) = default;
};

using AxisBoundaries = PerAxis<AxisBoundary>;

/// Boundaries that serve the readers of both, if there are any.
[[nodiscard]] std::optional<AxisBoundaries> merged(const AxisBoundaries& a, const AxisBoundaries& b);

/// A kernel's result, or a load: the cells of a store, with its halo.
struct BodyValue {
  CellType type = {};
  Shape shape = {};
  AxisBoundaries boundaries = {};
  StoreId store = StoreId::none;  ///< the one that it is loaded from
  bool is_strided = false;        ///< it is loaded from, or written to, a view whose rows have gaps
};

/// Where a kernel's cell i reads a value.
struct Offsets {
  Point start = {};  ///< the footprint lies around the cell `i + start`
  Box read = {};     ///< holds the offsets from i of all cells that are read
  Box reach = {};    ///< holds those, and the offsets of the cells that walls make them from
};

/// One argument of a kernel.
struct Argument {
  /// A position is the index `i + start` itself.
  enum class Kind : std::uint8_t { cells, scalar, position };

  Kind kind = Kind::cells;
  ValueId value = ValueId::none;
  ScalarId scalar = ScalarId::none;
  Offsets offsets = {};
  std::vector<Box> footprint = {};
};

struct Kernel {
  enum class Kind : std::uint8_t {
    copy,
    chain,
    map,
    sum,      ///< of its arguments, rounded once
    scatter,  ///< its last argument, with cells of the others at the sites
    partial   ///< its result is no cells, but this rank's part in a reduction or a bundle
  };

  Kind kind = Kind::copy;
  Chain chain = {};
  FunctorId functor = FunctorId::none;
  std::vector<Argument> arguments = {};
  std::vector<ValueId> results = {};
  Box demand = {};  ///< the other cells of its results are never read

  /// An update computes just the cells in this box, and keeps the others of its last argument, its base. A
  /// scatter's is empty.
  std::optional<Box> window = {};
  /// The window is a small part. Its base is then computed under it too, which keeps the base's regions
  /// whole.
  bool is_patch = false;

  /// If only these slices of a map's result are read, it may skip the planes and rows between them.
  std::vector<Stride> lattice = {};

  std::shared_ptr<const Sites> sites = {};  ///< of a scatter or a bundle
  bool adds = false;                        ///< a scatter adds to the cells, and does not replace them
  Reduction reduction = {};                 ///< of a partial result that is no bundle

  /// The number of arguments that the computation takes.
  [[nodiscard]] std::size_t arity() const { return arguments.size() - (window ? 1 : 0); }
};

/// A result that is written to a store.
struct Root {
  ValueId value = ValueId::none;
  StoreId store = StoreId::none;
  GridId grid = GridId::none;  ///< the store's, which has the ranks of the sweep's grid and nearly its cuts
  Box around = {};             ///< its shards lie within these offsets from those of the sweep's grid
  Box demand = {};             ///< its other cells are never read
  Point origin = {};           ///< its cell i goes with the cell `i + origin` of the sweep's grid
  unsigned repeated = 0;       ///< as for its store
  bool is_tap = false;         ///< it is written in each step of a block, and not only in the last
};

struct SweepBody {
  GridId grid = GridId::none;
  Shape shape = {};  ///< of that grid
  IdVector<ValueId, BodyValue> values = {};
  IdVector<ScalarId, StoreId> scalars = {};
  std::vector<Kernel> kernels = {};  ///< each after those that it reads
  std::vector<Root> roots = {};

  /// The root that overwrites a store, or null. A store that is both loaded and overwritten is state.
  [[nodiscard]] const Root* root_of(StoreId store) const;

  /// Whether a value is a slab that covers only a part of that axis.
  [[nodiscard]] bool is_thin(const BodyValue& value, int axis) const;

  /// Whether each root of state has the boundaries with which the next step would read it.
  [[nodiscard]] bool can_repeat() const;
};

}  // namespace selvage::detail
