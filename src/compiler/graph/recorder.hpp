#pragma once

#include <selvage/geometry/range.hpp>
#include <selvage/geometry/stencil.hpp>

#include "compiler/graph/graph.hpp"

namespace selvage::detail {

/// Adds operations to a graph as they are written, and infers the shape, the grid and the cell type of each.
/// Bad arguments are an error in `call`, and add nothing.
class Recorder {
 public:
  Recorder(Graph& graph, const char* call) : graph_(graph), tables_(*graph.tables), call_(call) {}

  NodeId input(StoreId store);
  /// With no `cell`, the value is empty.
  NodeId fill(const Decomposition& grid, CellType type, const void* cell);
  NodeId constant(const Decomposition& grid, CellType type, const void* cells, std::size_t count);
  NodeId step(int ranks);
  NodeId position(const Decomposition& grid);

  NodeId shift(NodeId x, Index axis, Index amount, const Boundaries& boundaries);
  std::vector<NodeId> multi_rotate(NodeId x, Index axis, Index left, Index right);
  NodeId slice(NodeId x, const Ranges& ranges);
  std::vector<NodeId> multi_slice(NodeId x, const Ranges& ranges, Index axis, Index left, Index right);
  NodeId update_slice(NodeId x, NodeId part, const Ranges& ranges);
  NodeId transpose(NodeId x, const Point& permutation);
  NodeId reshape(NodeId x, Shape shape);
  NodeId expand_dims(NodeId x, Index axis);
  NodeId squeeze(NodeId x, Index axis);
  NodeId broadcast(NodeId x, const Decomposition& grid);
  NodeId flip(NodeId x, Index axis);
  NodeId pad(NodeId x, const Widths& widths, const Boundaries& boundaries);
  NodeId concatenate(const std::vector<NodeId>& parts, Index axis);
  NodeId stack(const std::vector<NodeId>& parts, Index axis);
  NodeId take(NodeId x, const std::vector<Point>& points);
  NodeId add_at(NodeId x, const std::vector<Point>& points, NodeId values);
  NodeId slice_at(NodeId x, Index axis, NodeId index);
  NodeId reduce(Operator code, NodeId x, std::optional<Index> axis);

  /// With `swapped`, two operands are used in the other order. The first as given still sets the grid.
  NodeId apply(Operator code, std::vector<NodeId> operands, bool swapped = false);
  NodeId cast(NodeId x, CellType type);
  NodeId window(NodeId x, const Stencil& stencil, const Boundaries& boundaries);
  /// The shifts that read `window` at one offset.
  [[nodiscard]] NodeId neighbor(NodeId window, std::span<const Index> offset);
  std::vector<NodeId> map(FunctorId functor, CellType type, int results, std::vector<NodeId> arguments);
  /// `functor` gives a position's index along `axis`.
  NodeId index(FunctorId functor, const Decomposition& grid, int axis);
  void output(StoreId store, NodeId value);
  void record(StoreId series, NodeId value);

 private:
  NodeId add(Node node);
  /// Adds an operation on `x` alone that keeps its cell type.
  NodeId add(Op op, NodeId x, const Decomposition& grid);
  [[nodiscard]] WallId typed(const Wall& wall, CellType type);
  /// Cell p of the result, which lies on `grid`, is cell `p + start` of `x`.
  NodeId across_seams(NodeId x, const Boundaries& boundaries, const Point& start, const Decomposition& grid);
  NodeId shift_across_seams(NodeId x, int axis, Index amount, const Boundaries& boundaries);
  /// Broadcasts the operands that have axes to one shape, and returns the grid of their result.
  GridId broadcast_together(std::vector<NodeId>& operands);
  /// `x` itself if it has the grid's shape.
  NodeId stretched(NodeId x, const Decomposition& grid);
  [[nodiscard]] std::vector<Site> checked_sites(NodeId x, const std::vector<Point>& points) const;
  /// The bundle of the cells of `x` at the sites.
  NodeId bundle(NodeId x, std::vector<Site> sites);

  Graph& graph_;
  Tables& tables_;
  const char* call_;
};

/// The most points of one `take` or `add_at`. Every rank holds them all, and a cell for each.
inline constexpr Index max_points = Index{1} << 22;

/// The shift by the least amount that has the same effect on an axis of that extent.
[[nodiscard]] op::Shift least_shift(const Tables& tables, op::Shift shift, Index extent);

}  // namespace selvage::detail
