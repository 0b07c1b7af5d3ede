#pragma once

#include <selvage/geometry/range.hpp>
#include <selvage/geometry/stencil.hpp>

#include "compiler/graph/graph.hpp"

namespace selvage::detail {

/// Adds operations to a graph as they are written, each with its home. Bad arguments are an error in `call`,
/// and add nothing.
class Recorder {
 public:
  Recorder(Graph& graph, const char* call) : graph_(graph), tables_(*graph.tables), call_(call) {}

  Id input(int store);

  /// With no `cell` it is empty.
  Id fill(const Decomposition& home, CellType type, const void* cell);
  Id constant(const Decomposition& home, CellType type, const void* cells, std::size_t count);
  Id step(int ranks);
  Id position(const Decomposition& home);

  Id shift(Id x, Index axis, Index amount, const Boundaries& boundaries);
  std::vector<Id> multi_rotate(Id x, Index axis, Index left, Index right);
  Id slice(Id x, const Ranges& ranges);
  std::vector<Id> multi_slice(Id x, const Ranges& ranges, Index axis, Index left, Index right);
  Id update_slice(Id x, Id part, const Ranges& ranges);

  Id transpose(Id x, const Point& permutation);
  Id reshape(Id x, Shape shape);
  Id expand_dims(Id x, Index axis);
  Id squeeze(Id x, Index axis);
  Id broadcast(Id x, const Decomposition& home);
  Id reduce(Operator code, Id x, std::optional<Index> axis);

  /// With `swapped`, two operands are used in the other order. The first as given still sets the home.
  Id apply(Operator code, CellType result, std::vector<Id> operands, bool swapped = false);
  Id window(Id x, const Stencil& stencil, const Boundaries& boundaries);
  std::vector<Id> map(int functor, CellType result, int results, std::vector<Id> arguments);

 private:
  [[nodiscard]] Node moving(Op op, Id x, const Decomposition& home);
  [[nodiscard]] int side_of(const Wall& wall, CellType type);
  [[nodiscard]] int common_home(const std::vector<Id>& operands) const;

  Graph& graph_;
  Tables& tables_;
  const char* call_;
};

/// The shift by the least amount that has the same effect.
[[nodiscard]] Node shift_node(const Graph& graph, Id x, int home, int axis, Index amount, int side);

/// The same shards with the axes in another order.
[[nodiscard]] Decomposition transposed(const Decomposition& source, const Point& permutation);

/// Where the reduction of a value that lies at `source` comes to lie. An axis of -1 stands for all.
[[nodiscard]] Decomposition reduced(const Decomposition& source, int axis);

}  // namespace selvage::detail
