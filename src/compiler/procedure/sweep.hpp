// Kernels that run together, in one pass over a rank's cells.
#pragma once

#include <optional>

#include "compiler/graph/graph.hpp"
#include "compiler/procedure/chain.hpp"

namespace selvage::detail {

/// What a sweep finds past the two ends of an axis of a value: more images of the value, or walls.
struct Edge {
  Index period = 0;  ///< above the extent, if the value is a part of a periodic one
  int low = no_side;
  int high = no_side;

  [[nodiscard]] bool has_wall() const { return low != no_side || high != no_side; }
};

using Edges = PerAxis<Edge>;

/// A value within a sweep. It is a kernel's result, or loaded from a store.
struct SweepValue {
  CellType type = {};
  Shape shape = {};
  Edges edges = {};

  /// A rank needs no cells of it but those at these offsets from its shard of the sweep's place.
  Box around = {};

  int store = -1;  ///< the one that it is loaded from

  [[nodiscard]] bool is_loaded() const { return store >= 0; }
};

/// One argument of a kernel. For the kernel's cell i, it is the cell `i + start`, or that index itself.
struct Read {
  enum class Kind : std::uint8_t { cells, scalar, position };

  Kind kind = Kind::cells;
  int source = -1;  ///< a value of the sweep, or for a scalar a store
  Point start = {};
  std::vector<Box> footprint = {};  ///< the offsets that are read around that cell

  /// Holds the offsets from i of all that is read, and of the cells that walls make it from.
  Box reach = {};
};

struct Kernel {
  enum class Body : std::uint8_t { copy, chain, map };

  Body body = Body::copy;
  Id node = -1;
  Chain chain = {};
  int functor = -1;
  std::vector<Read> reads = {};
  std::vector<int> results = {};

  /// If there is one, the body gives just the cells in it, and the others are copies from the last read.
  std::optional<Box> window = {};

  /// How many reads the body has.
  [[nodiscard]] std::size_t arity() const { return reads.size() - (window ? 1 : 0); }
};

/// A result that leaves the sweep.
struct Root {
  int value = 0;
  int store = 0;
  int place = 0;    ///< the store's, which has the ranks of the sweep's place and nearly its cuts
  Box demand = {};  ///< its other cells are never read
};

struct Sweep {
  int place = 0;
  std::vector<SweepValue> values = {};
  std::vector<Kernel> kernels = {};  ///< each after those that it reads
  std::vector<Root> roots = {};

  /// Each kernel computes one whole box around the cells that are read. After many stencils, those alone
  /// would be a ragged set.
  bool hulls = false;
};

/// Calls `visit(store)` for the store of each load and each scalar. With a sweep that is not const, it may
/// change them.
template <class AnySweep, class Visit>
void for_each_source(AnySweep& sweep, const Visit& visit) {
  for (auto& value : sweep.values) {
    if (value.is_loaded()) visit(value.store);
  }
  for (auto& kernel : sweep.kernels) {
    for (auto& read : kernel.reads) {
      if (read.kind == Read::Kind::scalar) visit(read.source);
    }
  }
}

}  // namespace selvage::detail
